package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/examples/internal/edges"
	"github.com/gocl/gocl/examples/internal/picture"
	"github.com/gocl/gocl/pool"
)

// limits bound the memory: only the admitted requests hold a file, and only the workers a decoded picture.
type limits struct {
	upload                   int64
	pixels, requests, queues int
	timeout                  time.Duration
}

type service struct {
	limits
	pool     *pool.Pool[*edges.Filter]
	admitted chan struct{}
}

// A badUpload is the client's fault.
type badUpload struct{ error }

func (e badUpload) Unwrap() error { return e.error }

func newService(ctx context.Context, set *pool.Set, l limits) (*service, error) {
	setup := func(ctx context.Context, q *cl.Queue) (*edges.Filter, error) { return edges.New(ctx, q.Context()) }
	p, err := pool.New(ctx, set, setup, pool.Queues(l.queues), pool.Backlog(l.requests))
	return &service{l, p, make(chan struct{}, l.requests)}, err
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /edges", s.serveEdges)
	mux.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		for _, device := range s.pool.Stats() {
			fmt.Fprintln(w, device)
		}
	})
	return http.MaxBytesHandler(mux, s.upload)
}

func (s *service) serveEdges(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > s.upload {
		refuse(w, &http.MaxBytesError{Limit: s.upload})
		return
	}
	select {
	case s.admitted <- struct{}{}:
		defer func() { <-s.admitted }()
	default:
		if r.Header.Get("Expect") == "" {
			_, _ = io.Copy(io.Discard, r.Body) // many clients read no answer until they have sent it all
		}
		refuse(w, pool.ErrBusy)
		return
	}
	file, err := upload(r)
	if err != nil {
		refuse(w, badUpload{err})
		return
	}
	if file, err = s.filter(r.Context(), file); err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	w.Header().Set("Content-Length", strconv.Itoa(len(file)))
	_, _ = w.Write(file) // a client that has gone needs no answer
}

// upload returns the request's body or, if that is a form, its first file.
func upload(r *http.Request) ([]byte, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return io.ReadAll(r.Body)
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return nil, fmt.Errorf("no file in the form: %w", err)
		}
		if part.FileName() != "" {
			return io.ReadAll(part)
		}
	}
}

// filter returns the edges of a picture as a PNG file. If ctx ends while that waits its turn, it costs nothing.
func (s *service) filter(ctx context.Context, file []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	future, err := pool.Submit(ctx, s.pool, func(ctx context.Context, q *cl.Queue, f *edges.Filter) ([]byte, error) {
		m, err := picture.Decode(bytes.NewReader(file), s.pixels)
		if err != nil {
			return nil, badUpload{err}
		}
		result, _, err := f.Apply(ctx, q, edges.Luminance(m))
		if err != nil {
			return nil, err
		}
		var out bytes.Buffer
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, result)
		return out.Bytes(), err
	}, pool.Repeatable, pool.NoWait)
	if err != nil {
		return nil, err
	}
	return future.Wait(ctx)
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if bad, ok := errors.AsType[badUpload](err); ok {
		err, status = bad, http.StatusBadRequest
	}
	tooLong, isTooLong := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isTooLong:
		err, status = fmt.Errorf("the upload is more than %d bytes", tooLong.Limit), http.StatusRequestEntityTooLarge
	case errors.Is(err, picture.ErrTooLarge):
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		status = http.StatusRequestTimeout
	case errors.Is(err, pool.ErrBusy), errors.Is(err, context.DeadlineExceeded), errors.Is(err, cl.ErrDeviceLost), errors.Is(err, cl.ErrOutOfMemory):
		w.Header().Set("Retry-After", "1")
		status = http.StatusServiceUnavailable
	}
	http.Error(w, err.Error(), status)
}
