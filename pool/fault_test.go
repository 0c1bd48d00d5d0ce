package pool_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/pool"
)

func TestLostDeviceFailsItsTask(t *testing.T) {
	p, lose := newPool(t, 2, pool.Queues(2)), faults(t)
	var device *cl.Device
	_, err := submit(t, p, func(_ context.Context, q *cl.Queue, _ state) (int32, error) {
		device = q.Device()
		lose(q)
		return 7, nil // which must not be believed
	}).Wait(t.Context())
	fails(t, err, cl.ErrDeviceLost, device)
	equal(t, must(pool.Map(t.Context(), p, count(0, 20), step)), count(1, 20)...)

	stats := p.Stats()
	slices.SortFunc(stats, func(a, b pool.Stats) int { return a.Workers - b.Workers })
	fails(t, stats[0].Lost, cl.ErrDeviceLost)
	equal(t, []int{stats[0].Failed, stats[0].Succeeded, stats[1].Succeeded, p.Workers()}, 1, 0, 20, 2)
	check(t, p.Switch(t.Context(), adding(-1)))
	equal(t, results(t, submit(t, p, with(step, 5))), 4)
}

func TestRepeatableTaskMoves(t *testing.T) {
	p := newPool(t, 2)
	var runs, launches atomic.Int32
	testdriver.Override(t, func(c testdriver.Call) uintptr {
		if c.Name == "clEnqueueNDRangeKernel" && launches.Add(1) == 10 {
			return c.Fail(raw.DEVICE_NOT_AVAILABLE)
		}
		return c.Forward()
	})
	equal(t, must(pool.Map(t.Context(), p, count(0, 30), func(ctx context.Context, q *cl.Queue, k state, x int32) (int32, error) {
		runs.Add(1)
		return step(ctx, q, k, x)
	}, pool.Repeatable)), count(1, 30)...)
	equal(t, []int{int(runs.Load()), p.Workers()}, 31, 1)
}

func TestDeviceLostWhileIdleCostsNoTask(t *testing.T) {
	set, lose := newSet(t, 3), faults(t)
	lose(set.Contexts()[0].Queue())
	p := poolOn(t, set, adding(1))
	equal(t, []int{p.Workers()}, 2)
	lose(set.Contexts()[1].Queue())
	for x := int32(0); p.Workers() > 1; x++ {
		equal(t, must(pool.Map(t.Context(), p, []int32{x, x}, step)), x+1, x+1)
	}
	equal(t, []int{p.Stats()[1].Failed, p.Stats()[1].Succeeded}, 0, 0)
}

func TestNoDeviceLeft(t *testing.T) {
	set, lose := newSet(t, 2), faults(t)
	p := poolOn(t, set, adding(1), pool.Backlog(3))
	gate := make(chan struct{})
	var futures []*pool.Future[int32]
	for range 5 {
		futures = append(futures, submit(t, p, func(_ context.Context, q *cl.Queue, _ state) (int32, error) {
			<-gate
			lose(q)
			return 0, nil
		}, pool.Repeatable))
	}
	time.AfterFunc(10*time.Millisecond, func() { close(gate) })
	fails(t, errOf(pool.Submit(t.Context(), p, with(step, 1))), cl.ErrNoDevice, cl.ErrDeviceLost) // blocked until then
	for _, f := range futures {
		fails(t, errOf(f.Wait(t.Context())), cl.ErrDeviceLost)
	}
	fails(t, errOf(pool.Map(t.Context(), p, count(0, 2), step)), "no OpenCL device is left")
	fails(t, p.Switch(t.Context(), adding(1)), cl.ErrNoDevice)
	fails(t, errOf(pool.New(t.Context(), set, adding(1))), cl.ErrNoDevice)
}

func TestSetClosedUnderItsPool(t *testing.T) {
	set := newSet(t, 2)
	p := poolOn(t, set, adding(1))
	check(t, set.Close())
	fails(t, errOf(pool.Map(t.Context(), p, count(0, 3), step)), cl.ErrNoDevice, cl.ErrClosed)
}

func TestHungDeviceHoldsNoCaller(t *testing.T) {
	set, hung, gate := newSet(t, 1), make(chan struct{}), make(chan struct{})
	p := poolOn(t, set, adding(1))
	testdriver.Override(t, func(c testdriver.Call) uintptr {
		if c.Name == "clEnqueueNDRangeKernel" {
			close(hung)
			<-gate
		}
		return c.Forward()
	})
	mapped, cancel := context.WithCancel(t.Context())
	go func() { <-hung; cancel() }()
	fails(t, errOf(pool.Map(mapped, p, count(0, 3), step)), context.Canceled)

	pending, ctx := submit(t, p, with(step, 1)), soon(t)
	for _, err := range []error{
		errOf(must(pool.Submit(soon(t), p, with(step, 1))).Wait(t.Context())), errOf(pending.Wait(ctx)),
		errOf(pool.Map(soon(t), p, count(0, 3), step)), errOf(pool.First(soon(t), p, count(0, 3), step)),
		last(pool.Stream(soon(t), p, slices.Values(count(0, 9)), step)),
		p.Finish(soon(t)), p.Shutdown(soon(t)), set.Shutdown(soon(t)),
	} {
		fails(t, err, context.DeadlineExceeded)
	}
	fails(t, errOf(pending.Wait(t.Context())), cl.ErrClosed)
	close(gate)
}

// Whatever tasks do, and whatever happens meanwhile, each gets one result, which is its own.
func TestEachTaskGetsOneResult(t *testing.T) {
	// A GPU takes long to make a context, so this prefers the least device, and keeps a set until it has a loss.
	lose, devices, sets := faults(t), cltest.Devices(t), map[int]*pool.Set{}
	defer func() {
		for _, set := range sets {
			check(t, set.Close())
		}
	}()
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 3).Draw(t, "devices")
		if sets[size] == nil {
			sets[size] = must(pool.NewSet(slices.Repeat(devices[len(devices)-1:], size)...))
		}
		set := sets[size]
		var l ledger
		p := must(pool.New(t.Context(), set, l.setup,
			pool.Queues(rapid.IntRange(1, 3).Draw(t, "queues")), pool.Backlog(rapid.IntRange(0, 4).Draw(t, "backlog"))))
		kinds := rapid.SliceOfN(rapid.SampledFrom([]string{"good", "good", "good", "error", "panic", "cancel", "lose", "switch"}), 0, 30).Draw(t, "kinds")
		options := rapid.SampledFrom([]pool.TaskOption{0, pool.Repeatable}).Draw(t, "options")
		if slices.Contains(kinds, "lose") {
			delete(sets, size)
			defer set.Close()
		}
		runs, futures := make([]atomic.Int32, len(kinds)), make([]*pool.Future[int], len(kinds))
		for i, kind := range kinds {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var err error
			futures[i], err = pool.Submit(ctx, p, func(ctx context.Context, q *cl.Queue, e *entry) (int, error) {
				switch first := runs[i].Add(1) == 1; {
				case kind == "error":
					return i, io.EOF
				case kind == "panic":
					panic(io.EOF)
				case kind == "lose" && first:
					lose(q)
				}
				return i, errOf(use(ctx, q, e))
			}, options)
			if kind == "cancel" {
				cancel()
			} else if kind == "switch" && err == nil {
				err = p.Switch(ctx, l.setup)
			}
			if err != nil {
				fails(t, err, cl.ErrNoDevice)
			}
		}
		if err := p.Close(); err != nil {
			fails(t, err, cl.ErrDeviceLost) // from the Close of a state
		}

		attempts := 0
		for _, s := range p.Stats() {
			attempts += s.Succeeded + s.Failed
		}
		for i, f := range futures {
			n := int(runs[i].Load())
			if attempts -= n; f == nil {
				continue
			}
			value, err := f.Wait(t.Context())
			bad := kinds[i] == "error" || kinds[i] == "panic"
			switch {
			case n > 1 && options == 0:
			case err == nil && value == i && n > 0 && !bad, bad && errors.Is(err, io.EOF),
				kinds[i] == "cancel" && errors.Is(err, context.Canceled),
				errors.Is(err, cl.ErrDeviceLost) && (options == 0 && n == 1 || p.Workers() == 0):
				continue
			}
			t.Fatalf("task %d (%s) ran %d times and gave %d, %v", i, kinds[i], n, value, err)
		}
		equal(t, []int{attempts, int(l.open.Load())}, 0, 0)
	})
}
