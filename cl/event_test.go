package cl_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testenv"
)

func TestDeadlines(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, k, b := c.Queue(), basic(t, c, "plus"), zeros[int32](t, c, 1)
		check(t, q.Launch(k, cl.Range(1), b, 1))
		e := busy(t, c)(q, time.Second)
		for name, wait := range map[string]func(context.Context) error{
			"Finish": q.Finish, "Wait": e.Wait,
			"Get": func(ctx context.Context) error { return errOf(b.Get(ctx, q, 0)) },
			"Map": func(ctx context.Context) error {
				return b.Map(ctx, q, cl.MapReadWrite, func([]int32) error { return errors.New("called") })
			},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			within(t, name, func() { fails(t, wait(ctx), context.DeadlineExceeded) })
			cancel()
		}
		if e.Err() != nil || e.Status() > cl.Running {
			t.Errorf("got %v, %v", e, e.Err())
		}
		check(t, q.Launch(k, cl.Range(1), b, 1))
		equal(t, cltest.Read(t, b), []int32{2})
	})
}

func TestDeadlineBehindALongBacklog(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, k, b := c.Queue(), basic(t, c, "plus"), zeros[int32](t, c, 1)
		check(t, q.Launch(k, cl.Range(1), b, 0))
		busy(t, c)(q, time.Second)
		var wg sync.WaitGroup
		wg.Go(func() {
			for range 3000 { // more than some drivers take without blocking
				_ = q.Launch(k, cl.Range(1), b, 1)
			}
		})
		time.Sleep(100 * time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		within(t, "Finish", func() { fails(t, q.Finish(ctx), context.DeadlineExceeded) })
		wg.Wait()
		equal(t, cltest.Read(t, b), []int32{3000})
	})
}

func TestEndedContextEnqueuesNothing(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		b, q := zeros[int32](t, c, 1), c.Queue()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		enqueues := countCalls(t, "clEnqueue")
		for _, err := range []error{
			b.Write(ctx, q, []int32{1}), b.Read(ctx, q, []int32{1}), q.Finish(ctx), errOf(c.Build(ctx, basicKernels)),
			b.Map(ctx, q, cl.MapRead, func([]int32) error { return nil }),
		} {
			fails(t, err, context.Canceled)
		}
		if enqueues() != 0 {
			t.Errorf("%d commands were enqueued", enqueues())
		}
	})
}

func TestManyWaitersNeedFewThreads(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		threads := pprof.Lookup("threadcreate").Count()
		busy(t, c)(c.Queue(), 300*time.Millisecond)
		together(2000, func(int) {
			if err := c.Queue().Finish(context.Background()); err != nil {
				t.Error(err)
			}
		})
		if made := pprof.Lookup("threadcreate").Count() - threads; made > 400 {
			t.Errorf("%d threads were made", made)
		}
	})
}

func TestWorkProgressesWithoutAWait(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		b, other := cltest.Buffer(t, c, []int32{0}), newQueue(t, c)
		k := basic(t, c, "set")
		check(t, must(c.Queue().Start(k, cl.Range(1), b, 1)).Wait(t.Context()))
		check(t, c.Queue().Launch(k, cl.Range(1), b, 7))
		if !testenv.Eventually(func() bool { return must(b.Get(t.Context(), other, 0)) == 7 }) {
			t.Error("the kernel never ran")
		}
	})
}

func TestPrintfHasArrivedAfterFinish(t *testing.T) {
	out := testenv.InChild(t, func() {
		for _, d := range cltest.Devices(t) {
			c := cltest.NewContext(t, d)
			check(t, c.Queue().Launch(cltest.Kernel(t, c, `kernel void k(int n) { printf("<kernel %d>\n", n); }`, "k"), cl.Range(1), 42))
			check(t, c.Queue().Finish(t.Context()))
			fmt.Println("<host>")
		}
	})
	if strings.Count(out, "<kernel 42>\n<host>\n") != len(cltest.Devices(t)) {
		t.Errorf("got %q", out)
	}
}

func TestEventsAloneGiveTheOrder(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		plus, times, n := basic(t, c, "plus"), basic(t, c, "times"), scaled(c, 50_000)
		loose := newQueue(t, c, cl.OutOfOrder)
		for _, q := range [][2]*cl.Queue{{loose, loose}, {c.Queue(), newQueue(t, c)}, {c.Queue(), loose}} {
			for range 10 {
				b, got := zeros[int32](t, c, n), make([]int32, n)
				e := must(b.WriteAsync(q[0], iota32(n)))
				e = must(q[1].Start(plus, cl.Range(n).After(e), b, 1))
				e = must(q[0].Start(times, cl.Range(n).After(e), b, 3))
				<-must(b.ReadAsync(q[1], got, e)).Done()
				equal(t, got, series[int32](n, func(i int) int { return 3 * (i + 1) }))
			}
		}
		b := zeros[int32](t, c, n)
		check(t, loose.Launch(plus, cl.Range(n), b, 2))
		must(loose.Barrier())
		check(t, loose.Launch(times, cl.Range(n), b, 5))
		if got := must(b.Get(t.Context(), loose, n-1)); got != 10 {
			t.Errorf("got %d", got)
		}
	}, cl.WithQueues(cl.OutOfOrder))
}

func TestUserEventHoldsItsDependants(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		plus, times, loose := basic(t, c, "plus"), basic(t, c, "times"), newQueue(t, c, cl.OutOfOrder)
		b, free, u := zeros[int32](t, c, 1), zeros[int32](t, c, 1), must(c.NewUserEvent())
		first := must(c.Queue().Start(plus, cl.Range(1).After(u.Event), b, 2))
		check(t, c.Queue().Launch(times, cl.Range(1), b, 3))
		last := must(loose.Start(plus, cl.Range(1).After(must(c.Queue().Marker())), b, 1))
		check(t, must(loose.Start(plus, cl.Range(1), free, 1)).Wait(t.Context()))
		barrier := must(loose.Barrier())
		behind := must(loose.Start(times, cl.Range(1), b, 10))
		if got := must(b.Get(t.Context(), newQueue(t, c), 0)); got != 0 || first.Status() != cl.Queued {
			t.Fatalf("the kernel ran early: %d, %v", got, first)
		}
		check(t, u.Complete())
		fails(t, u.Complete(), "set already")
		fails(t, u.Fail(errors.New("late")), "set already")
		check(t, cl.WaitAll(t.Context(), behind, barrier, last, u.Event))
		equal(t, cltest.Read(t, b), []int32{70})
	})
}

func TestFailedEventFailsItsDependants(t *testing.T) {
	cause := errors.New("no input")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b, ctx := basic(t, c, "plus"), zeros[int32](t, c, 1), t.Context()
		queues := []*cl.Queue{c.Queue(), newQueue(t, c), newQueue(t, c, cl.OutOfOrder)}
		u, never := must(c.NewUserEvent()), must(c.NewUserEvent())
		chain := []*cl.Event{must(queues[2].Marker(never.Event, u.Event))}
		for i := range 3000 {
			chain = append(chain, must(queues[i%3].Start(k, cl.Range(1).After(chain[i]), b, 1)))
		}
		check(t, queues[0].Launch(k, cl.Range(1), b, 1))
		heard := make(chan error)
		chain[9].OnComplete(func(err error) { heard <- err })
		check(t, u.Fail(cause))
		fails(t, <-heard, cause)
		for _, e := range chain {
			if fails(t, e.Wait(ctx), cause, raw.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST); e.Status() != cl.Failed || len(e.Err().Error()) > 100 {
				t.Fatalf("got %v: %v", e, e.Err())
			}
		}
		fails(t, errOf(newQueue(t, c).Start(k, cl.Range(1).After(chain[5]), b, 1)), cause)
		fails(t, errOf(b.ReadAsync(queues[2], []int32{0}, u.Event)), cause)

		// The launch without an event has not been reported yet.
		fails(t, queues[0].Launch(k, cl.Range(1), b, 1), cause)
		fails(t, errOf(b.Get(ctx, queues[0], 0)), cause)
		fails(t, queues[2].Finish(ctx), cause)
		for _, q := range queues {
			check(t, errors.Join(q.Launch(k, cl.Range(1), b, 1), q.Finish(ctx)))
		}
		equal(t, cltest.Read(t, b), []int32{3})
		runtime.KeepAlive(never)
	})
}

func TestUnsetUserEventHangsNothing(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		dropped := must(newQueue(t, c).Marker(must(c.NewUserEvent()).Event))
		if !testenv.Eventually(func() bool { return dropped.Err() != nil }) {
			t.Error("a dropped user event holds its dependant")
		}
		u, b := must(c.NewUserEvent()), zeros[int32](t, c, 1)
		e := must(b.ReadAsync(c.Queue(), []int32{0}, u.Event))
		waited := make(chan error)
		go func() { waited <- c.Queue().Finish(t.Context()) }()
		check(t, c.Close())
		fails(t, <-waited, cl.ErrClosed)
		fails(t, e.Wait(t.Context()), cl.ErrClosed)
		fails(t, u.Complete(), cl.ErrClosed)
	})
}

func TestCompletionCallbacks(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b, n := basic(t, c, "plus"), zeros[int32](t, c, 1), scaled(c, 100_000)
		loose := newQueue(t, c, cl.OutOfOrder)
		var wg sync.WaitGroup
		done := func(err error) {
			if err != nil {
				t.Error(err)
			}
			wg.Done()
		}
		wg.Add(n + 1001)
		for range n {
			must(c.Queue().Start(k, cl.Range(1), b, 1)).OnComplete(done)
		}
		for range 1000 {
			must(loose.Marker()).OnComplete(done)
		}
		must(c.Queue().Marker()).OnComplete(func(error) {
			got, err := b.Get(t.Context(), c.Queue(), 0)
			if int(got) != n {
				t.Errorf("got %d", got)
			}
			done(err)
		})
		wg.Wait()
	})
}

func TestDoneIsNotDelayedByLaterCommands(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		occupy := busy(t, c)
		early, late := occupy(c.Queue(), 50*time.Millisecond), occupy(c.Queue(), time.Second)
		late.Done()
		within(t, "the earlier event", func() { <-early.Done() })
	})
}

func TestProfiling(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b, q := basic(t, c, "spin"), zeros[uint32](t, c, 1), newQueue(t, c, cl.Profiling)
		first, second := must(q.Start(k, cl.Range(1), b, 10_000)), must(q.Start(k, cl.Range(1), b, 10_000))
		check(t, q.Finish(t.Context()))
		p, next := must(first.Profile()), must(second.Profile())
		if !slices.IsSorted([]time.Duration{p.Queued, p.Submitted, p.Start, p.End, next.End}) || p.Duration() <= 0 || p.Duration() > 10*time.Second {
			t.Errorf("got %+v and %+v", p, next)
		}
		fails(t, errOf(must(c.Queue().Marker()).Profile()), "without the Profiling option")
		u := must(c.NewUserEvent())
		fails(t, errOf(must(q.Marker(u.Event)).Profile()), "not ended")
		check(t, u.Complete())
	})
}

func TestTrace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.json")
	testenv.InChild(t, func() {
		c := cltest.NewContext(t, cltest.Devices(t)[0])
		b, k := cltest.Buffer(t, c, iota32(1<<20)), basic(t, c, "plus")
		check(t, c.Queue().Launch(k, cl.Range(4), b, 1))
		cltest.Read(t, b)
		other := newQueue(t, c)
		must(b.Get(t.Context(), other, 0))
		must(b.Fill(other, 1))
	}, "GOCL_TRACE="+path)
	var entries []struct {
		Ph, Name string
		Tid      int
		Ts, Dur  float64
		Args     struct{ Bytes int }
	}
	check(t, json.Unmarshal(must(os.ReadFile(path)), &entries))
	got, starts, tracks := []string{}, map[string]float64{}, map[string]int{}
	for _, e := range entries {
		if name := fmt.Sprint(e.Name, " ", e.Args.Bytes); e.Ph == "X" && e.Dur >= 0 {
			got, starts[name], tracks[name] = append(got, name), e.Ts, e.Tid
		}
	}
	slices.SortFunc(got, func(a, b string) int { return cmp.Compare(starts[a], starts[b]) })
	equal(t, got, []string{"write buffer 4194304", "launch plus 0", "read buffer 4194304", "read buffer 4", "fill buffer 4194304"})
	if tracks[got[1]] == tracks[got[4]] {
		t.Errorf("the queues share a track: %v", tracks)
	}
}

// A watchedContext tells when a call has begun to wait on it.
type watchedContext struct {
	context.Context
	waiting func()
}

func (c watchedContext) Done() <-chan struct{} {
	c.waiting()
	return c.Context.Done()
}

func TestFailureReachesEveryWaitBehindIt(t *testing.T) {
	cause := errors.New("no input")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, b, u := c.Queue(), zeros[int32](t, c, 1), must(c.NewUserEvent())
		must(b.Fill(q, 1, u.Event)).OnComplete(func(error) {}) // which is told of the failure first
		waits := []func(context.Context) error{
			q.Finish, q.Finish, func(ctx context.Context) error { return errOf(b.Get(ctx, q, 0)) },
		}
		var begun sync.WaitGroup
		errs := make(chan error, len(waits))
		for _, wait := range waits {
			begun.Add(1)
			go func() { errs <- wait(watchedContext{t.Context(), sync.OnceFunc(begun.Done)}) }()
		}
		begun.Wait()
		check(t, u.Fail(cause))
		for range waits {
			fails(t, <-errs, cause)
		}
		check(t, q.Finish(t.Context()))
	})
}

func TestWaitAllReportsAFailureThatOvertakes(t *testing.T) {
	cause := errors.New("no input")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, slow, failing := c.Queue(), must(c.NewUserEvent()), must(c.NewUserEvent())
		first, second := must(q.Marker(slow.Event)), must(q.Marker(failing.Event))
		check(t, failing.Fail(cause))
		<-second.Done()
		release := sync.OnceFunc(func() { check(t, slow.Complete()) })
		fails(t, cl.WaitAll(watchedContext{t.Context(), release}, first, second), cause)
		check(t, must(q.Marker()).Wait(t.Context()))
	})
}

func TestFailedBarrierRefusesLaterCommands(t *testing.T) {
	cause := errors.New("no input")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, k, b := newQueue(t, c, cl.OutOfOrder), basic(t, c, "plus"), zeros[int32](t, c, 1)
		u, other := must(c.NewUserEvent()), must(c.NewUserEvent())
		marker, barrier := must(q.Marker(other.Event)), must(q.Barrier(u.Event))
		check(t, u.Fail(cause))
		<-barrier.Done()
		fails(t, q.Launch(k, cl.Range(1), b, 1), cause)
		check(t, other.Fail(cause))
		<-marker.Done()
		fails(t, q.Launch(k, cl.Range(1), b, 1), cause)
		fails(t, q.Finish(t.Context()), cause)
		check(t, errors.Join(q.Launch(k, cl.Range(1), b, 1), q.Finish(t.Context())))
		equal(t, cltest.Read(t, b), []int32{1})
	}, cl.WithQueues(cl.OutOfOrder))
}

func TestQueueDone(t *testing.T) {
	cause := errors.New("no input")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b := basic(t, c, "plus"), zeros[int32](t, c, 1)
		<-c.Queue().Done()
		for _, closed := range []bool{false, true} {
			q, gate, later := newQueue(t, c, 0), must(c.NewUserEvent()), must(c.NewUserEvent())
			ran := must(q.Start(k, cl.Range(1).After(gate.Event), b, 1))
			if closed {
				check(t, q.Close())
			}
			done := q.Done()
			if !closed {
				must(q.Marker(later.Event))
			}
			select {
			case <-done:
				t.Errorf("closed %v: done before its command", closed)
			case <-time.After(10 * time.Millisecond):
			}
			check(t, gate.Complete())
			if <-done; ran.Status() != cl.Complete {
				t.Errorf("closed %v: done during the %v", closed, ran)
			}
			if check(t, later.Fail(cause)); !closed {
				<-q.Done()
				fails(t, q.Finish(t.Context()), cause)
			}
		}
		equal(t, cltest.Read(t, b), []int32{2})
	})
}

func TestDeadlineWhileAnotherContextHasTheDevice(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		other, b, data := cltest.NewContext(t, c.Devices()...), cltest.Buffer(t, c, iota32(1<<18)), iota32(1<<18)
		e := busy(t, other)(other.Queue(), time.Second)
		time.Sleep(20 * time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		within(t, "Write", func() {
			if err := b.Write(ctx, c.Queue(), data); err != nil {
				fails(t, err, context.DeadlineExceeded)
			}
		})
		check(t, e.Wait(t.Context()))
	}, cl.OfType(cl.CPU))
}
