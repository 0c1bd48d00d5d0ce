//go:build unix

package cl_test

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

func TestSignalHandlersSurviveTheDriver(t *testing.T) {
	for _, cache := range []string{"cold", "warm"} {
		t.Run(cache, func(t *testing.T) {
			testenv.InChild(t, func() {
				signals := make(chan os.Signal, 1)
				signal.Notify(signals, syscall.SIGUSR1, syscall.SIGINT, syscall.SIGQUIT)
				cltest.Run(t, func(t *testing.T, c *cl.Context) {
					k := cltest.Kernel(t, c, "kernel void divide(global int *a, int by) { a[0] /= by; a[1] = 1; }", "divide")
					b := cltest.Buffer(t, c, []int32{6, 0})
					for range 2 {
						recovers(t)
						check(t, c.Queue().Launch(k, cl.Range(1), b, 0))
						equal(t, cltest.Read(t, b)[1:], []int32{1})
					}
					for _, s := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGINT, syscall.SIGQUIT} {
						check(t, syscall.Kill(os.Getpid(), s))
						select {
						case got := <-signals:
							equal(t, []os.Signal{got}, []os.Signal{s})
						case <-time.After(10 * time.Second):
							t.Errorf("%v never arrived", s)
						}
					}
				})
			})
		})
	}
}

func recovers(t *testing.T) {
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("no nil dereference was recovered")
		}
	}()
	var p *int
	t.Log(*p)
}
