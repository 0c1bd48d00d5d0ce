// Server finds the edges in uploaded pictures, on all devices. It listens on loopback only.
//
//	server --port 8080
//	curl --data-binary @photo.jpg -o edges.png http://127.0.0.1:8080/edges
//	curl http://127.0.0.1:8080/stats
//
// An interrupt stops it, after the requests that it has taken.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/gocl/gocl/pool"
)

func main() {
	port := flag.Int("port", 8080, "the port on 127.0.0.1; 0 picks a free one")
	var l limits
	flag.Int64Var(&l.upload, "max-upload", 32<<20, "the largest upload, in bytes")
	flag.IntVar(&l.pixels, "max-pixels", 64<<20, "the largest picture, in pixels")
	flag.IntVar(&l.requests, "max-requests", 64, "the requests in progress, past which the answer is 503")
	flag.IntVar(&l.queues, "queues", min(8, runtime.GOMAXPROCS(0)), "the pictures in work at once, for each device")
	flag.DurationVar(&l.timeout, "timeout", time.Minute, "the time for each of an upload, its filtering and its download")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt does not wait
	if err := run(ctx, *port, l, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "server:", err)
		os.Exit(1)
	}
}

// run serves until ctx ends.
func run(ctx context.Context, port int, l limits, stdout io.Writer) error {
	if l.upload < 1 || l.pixels < 1 || l.requests < 1 || l.timeout <= 0 {
		return errors.New("the limits and the timeout must be positive")
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return err
	}
	defer listener.Close()
	set, err := pool.Open()
	if err != nil {
		return err
	}
	s, err := newService(ctx, set, l)
	if err != nil {
		return cmp.Or(err, set.Close())
	}

	server := &http.Server{Handler: s.routes(), ReadTimeout: l.timeout, WriteTimeout: 3 * l.timeout}
	fmt.Fprintf(stdout, "listening on http://%v with a %v\n", listener.Addr(), s.pool)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.timeout)
	defer cancel()
	return cmp.Or(err, server.Shutdown(grace), s.pool.Shutdown(grace), set.Shutdown(grace))
}
