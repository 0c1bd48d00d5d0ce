package cl_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testdriver"
)

// loadTime is how long the load test runs. GOCL_TEST_LOAD sets it, and makes the long runs full length.
func loadTime() (d time.Duration, long bool) {
	d, err := time.ParseDuration(os.Getenv("GOCL_TEST_LOAD"))
	if err != nil {
		return 2 * time.Second, false
	}
	return d, true
}

// An actor makes random calls on buffers of its own, through queues and kernels that others share and
// close, and keeps a model of what each buffer should hold.
type actor struct {
	*rand.Rand
	t       *testing.T
	world   *atomic.Pointer[world]
	w       *world
	q       *cl.Queue
	buffer  *cl.Buffer[int32]
	model   []int32
	checked *atomic.Int64
}

type world struct {
	c      *cl.Context
	queues []*cl.Queue
	plus   *cl.Kernel
}

func newWorld(d *cl.Device) *world {
	c := must(cl.NewContext([]*cl.Device{d}))
	return &world{c, []*cl.Queue{c.Queue(), must(c.NewQueue(d)), must(c.NewQueue(d, cl.Profiling))},
		must(must(c.Build(context.Background(), basicKernels)).Kernel("plus"))}
}

func (a *actor) renew() (err error) {
	if a.IntN(2) == 0 {
		_ = a.buffer.Close() // and else it is the collector's
	}
	a.w = a.world.Load()
	a.q, a.model = a.w.queues[a.IntN(len(a.w.queues))], make([]int32, []int{1, 100, 5000, 100_000, 1_200_000}[a.IntN(5)])
	if a.IntN(2) == 0 {
		a.buffer, err = cl.NewBuffer[int32](a.w.c, len(a.model))
		return err
	}
	a.model[0] = a.Int32()
	a.buffer, err = cl.BufferOf(a.w.c, a.model)
	return err
}

func (a *actor) step() error {
	lo := a.IntN(len(a.model))
	hi := lo + a.IntN(len(a.model)-lo+1)
	view, err := a.buffer.Slice(lo, hi)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(a.IntN(300))*time.Microsecond)
	defer cancel()
	if a.IntN(4) > 0 {
		ctx = context.Background()
	}
	model, v := a.model[lo:hi], a.Int32N(100)
	add := func(w cl.Work) error {
		a.model[0] += v
		return a.q.Launch(a.w.plus, w, a.buffer, v)
	}
	switch a.IntN(13) {
	case 0, 1:
		return add(cl.Range(1))
	case 2:
		u, err := a.w.c.NewUserEvent()
		if err != nil {
			return err
		}
		time.AfterFunc(time.Duration(a.IntN(200))*time.Microsecond, func() { _ = u.Complete() })
		return add(cl.Range(1).After(u.Event))
	case 3:
		copy(model, slices.Repeat([]int32{v}, len(model)))
		return errOf(view.Fill(a.q, v))
	case 4:
		copy(model, a.model)
		src, err := a.buffer.Slice(0, len(model))
		return errors.Join(err, errOf(view.CopyFrom(a.q, src)))
	case 5:
		clear(model)
		return errOf(view.WriteAsync(a.q, slices.Clone(model)))
	case 6:
		for i := range model {
			model[i] += v
		}
		if view.Write(ctx, a.q, model) != nil { // a cancelled one may have written any part
			return view.Write(context.Background(), a.q, model)
		}
	case 7:
		got, want := make([]int32, len(model)), slices.Clone(model)
		e, err := view.ReadAsync(a.q, got)
		if a.q = a.w.queues[a.IntN(len(a.w.queues))]; err != nil {
			return err
		}
		e.OnComplete(func(err error) { a.compare(err, got, want) })
		return errOf(a.q.Barrier(e))
	case 8:
		return view.Map(ctx, a.q, cl.MapRead, func(got []int32) error { a.compare(nil, got, model); return nil })
	case 9:
		return a.renew()
	default:
		got := make([]int32, len(model))
		err = view.Read(ctx, a.q, got)
		a.compare(err, got, model)
	}
	return err
}

func (a *actor) compare(err error, got, want []int32) {
	if a.checked.Add(1); err == nil && !slices.Equal(got, want) {
		a.t.Errorf("%d elements differ from the model", len(want))
	}
}

func TestRandomCallsFromManyGoroutines(t *testing.T) {
	for _, d := range cltest.Devices(t) {
		var current atomic.Pointer[world]
		var checked atomic.Int64
		current.Store(newWorld(d))
		length, _ := loadTime()
		end := time.Now().Add(length)
		together(33, func(g int) {
			a := &actor{Rand: rand.New(rand.NewPCG(1, uint64(g))), t: t, world: &current, checked: &checked}
			for i := 1; time.Now().Before(end) && !t.Failed() && g == 32; i++ {
				time.Sleep(20 * time.Millisecond)
				if runtime.GC(); i%25 == 0 {
					_ = current.Swap(newWorld(d)).c.Close()
				}
			}
			for err := cl.ErrClosed; time.Now().Before(end) && !t.Failed(); {
				switch {
				case errors.Is(err, cl.ErrClosed):
					err = a.renew()
				case err == nil || errors.Is(err, context.DeadlineExceeded):
					err = a.step()
				default:
					t.Error(err)
				}
			}
		})
		if check(t, current.Load().c.Close()); checked.Load() == 0 {
			t.Error("nothing was compared")
		}
		t.Logf("%d reads were compared on %v", checked.Load(), d)
	}
}

type usage struct{ heap, goroutines, threads, objects int }

func measure() usage {
	for range 3 {
		runtime.GC()
		time.Sleep(20 * time.Millisecond)
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	u := usage{int(m.HeapAlloc), runtime.NumGoroutine(), pprof.Lookup("threadcreate").Count(), 0}
	for _, n := range testdriver.Live() {
		u.objects += n
	}
	return u
}

// stayFlat runs work in ten parts, and compares what the process holds after the first and the last.
func stayFlat(t *testing.T, short, full int, work func(i int)) {
	if _, long := loadTime(); !long {
		full = short
	}
	var before usage
	for i := range full {
		if work(i); i == full/10 {
			before = measure()
		}
	}
	after := measure()
	if t.Logf("%d times: from %+v to %+v", full, before, after); after.heap > before.heap+1<<20 ||
		after.goroutines > before.goroutines+2 || after.threads > before.threads+8 || after.objects > before.objects+2 {
		t.Error("it grows")
	}
}

func TestLongRunsStayFlat(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b, n := basic(t, c, "plus"), zeros[int32](t, c, 1), int32(0)
		stayFlat(t, scaled(c, 50_000), 10_000_000, func(i int) {
			if n++; i%500 > 0 {
				check(t, c.Queue().Launch(k, cl.Range(1), b, 1))
			} else {
				check(t, must(c.Queue().Start(k, cl.Range(1), b, 1)).Wait(t.Context()))
			}
		})
		equal(t, cltest.Read(t, b), []int32{n})
		stayFlat(t, 20, 1000, func(int) {
			w := newWorld(c.Devices()[0])
			b := must(cl.BufferOf(w.c, []int32{1}))
			check(t, w.queues[1].Launch(w.plus, cl.Range(1), b, 1))
			equal(t, []int32{must(b.Get(t.Context(), w.queues[1], 0))}, []int32{2})
			check(t, w.c.Close())
		})
	})
}
