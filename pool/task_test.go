package pool_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

func TestTenTasksPerQueue(t *testing.T) {
	p := newPool(t, 2, pool.Queues(2))
	const each = 16
	n := 10 * p.Workers()
	data := count(0, n*each)
	parts := slices.Collect(slices.Chunk(data, each))
	submitAll := func() {
		for _, part := range parts {
			submit(t, p, with(stepSlice, part))
		}
	}

	submitAll()
	check(t, p.Finish(t.Context()))
	equal(t, data, count(1, len(data))...)

	for _, part := range parts {
		results(t, submit(t, p, with(stepSlice, part)))
	}
	equal(t, data, count(2, len(data))...)

	must(pool.Map(t.Context(), p, parts, stepSlice))
	equal(t, data, count(3, len(data))...)

	release := occupy(t, p, p.Workers())
	submitAll()
	check(t, p.Switch(t.Context(), adding(-1)))
	later := count(0, len(data))
	for part := range slices.Chunk(later, each) {
		submit(t, p, with(stepSlice, part))
	}
	release()
	check(t, p.Finish(t.Context()))
	equal(t, data, count(4, len(data))...)
	equal(t, later, count(-1, len(data))...)
}

func TestFailuresStayInTheirFutures(t *testing.T) {
	p := newPool(t, 1)
	device := p.Stats()[0].Device.String()
	cancelled, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		ctx  context.Context
		task task
		want []any
	}{
		{t.Context(), func(context.Context, *cl.Queue, state) (int32, error) { return 7, io.EOF }, []any{io.EOF}},
		{t.Context(), func(context.Context, *cl.Queue, state) (int32, error) { panic("two\nlines") }, []any{"panic: two lines"}},
		{t.Context(), func(context.Context, *cl.Queue, state) (int32, error) { panic(io.EOF) }, []any{io.EOF}},
		{t.Context(), func(context.Context, *cl.Queue, state) (int32, error) { runtime.Goexit(); return 7, nil }, []any{"Goexit"}},
		{t.Context(), func(_ context.Context, _ *cl.Queue, k state) (int32, error) {
			return 7, k.Launch("absent", cl.Range(1))
		}, []any{"absent", "step"}},
		{t.Context(), func(_ context.Context, q *cl.Queue, _ state) (int32, error) { return 7, hold(q).Fail(io.EOF) }, []any{io.EOF}},
		// The loss of some other device must not retire this one.
		{t.Context(), func(_ context.Context, q *cl.Queue, _ state) (int32, error) {
			return 7, hold(q).Fail(cl.ErrDeviceLost)
		}, []any{cl.ErrDeviceLost}},
		{cancelled, func(ctx context.Context, q *cl.Queue, _ state) (int32, error) {
			cancel()
			return 7, q.Finish(ctx)
		}, []any{context.Canceled}},
	} {
		before, f, after := submit(t, p, with(step, 1)), must(pool.Submit(c.ctx, p, c.task)), submit(t, p, with(step, 2))
		value, err := f.Wait(t.Context())
		fails(t, err, append(c.want, "pool: run task on "+device)...)
		equal(t, append(results(t, before, after), value), 2, 3, 0)
	}
	if s := p.Stats()[0]; s.Succeeded != 16 || s.Failed != 8 || s.Running != 0 || s.Busy <= 0 || s.Lost != nil || !strings.Contains(s.String(), "8 failed") {
		t.Errorf("got %v", s)
	}
}

func TestPanicKeepsItsStack(t *testing.T) {
	_, err := submit(t, newPool(t, 1), func(context.Context, *cl.Queue, state) (int32, error) {
		var nowhere *int32
		return *nowhere, nil
	}).Wait(t.Context())
	if e, ok := errors.AsType[*pool.PanicError](err); !ok || !strings.Contains(string(e.Stack), "task_test.go") {
		t.Errorf("got %v", err)
	}
}

func TestFutureWaitsForDeviceWork(t *testing.T) {
	p := newPool(t, 1)
	for _, ending := range []func() error{func() error { return nil }, func() error { return io.EOF }, func() error { panic(io.EOF) }} {
		data, gates := []int32{5}, make(chan *cl.UserEvent)
		f := submit(t, p, func(ctx context.Context, q *cl.Queue, k state) (int32, error) {
			gate := hold(q)
			must(stepSlice(ctx, q, k, data))
			gates <- gate
			return 0, ending()
		})
		gate := <-gates
		fails(t, errOf(f.Wait(soon(t))), context.DeadlineExceeded)
		fails(t, p.Finish(soon(t)), context.DeadlineExceeded)
		equal(t, data, 5)
		check(t, gate.Complete())
		<-f.Done()
		equal(t, data, 6)
	}
}

func TestEndedContextStartsNothing(t *testing.T) {
	p := newPool(t, 1, pool.Backlog(1))
	never := func(context.Context, *cl.Queue, state) (int32, error) { t.Error("it ran"); return 0, nil }
	release := occupy(t, p, 1)
	ctx, cancel := context.WithCancel(t.Context())
	f := must(pool.Submit(ctx, p, never))
	cancel()
	fails(t, errOf(f.Wait(t.Context())), context.Canceled)
	fails(t, errOf(pool.Submit(ctx, p, never)), context.Canceled)
	next := submit(t, p, with(step, 1), pool.NoWait) // in the place that it gave up
	release()
	equal(t, results(t, next), 2)
}

func TestBacklog(t *testing.T) {
	for _, backlog := range []int{0, 3} {
		p := newPool(t, 2, pool.Backlog(backlog))
		release := occupy(t, p, 2)
		var futures []*pool.Future[int32]
		for _, x := range count(0, backlog) {
			futures = append(futures, submit(t, p, with(step, x), pool.NoWait))
		}
		fails(t, errOf(pool.Submit(t.Context(), p, with(step, 9), pool.NoWait)), pool.ErrBusy)
		fails(t, errOf(pool.Map(t.Context(), p, count(0, 2), step, pool.NoWait)), pool.ErrBusy)
		fails(t, errOf(pool.Submit(soon(t), p, with(step, 9))), context.DeadlineExceeded)
		time.AfterFunc(20*time.Millisecond, release)
		futures = append(futures, submit(t, p, with(step, int32(backlog))))
		equal(t, results(t, futures...), count(1, backlog+1)...)
	}
}

func TestIdleWorkersTakeTheNextTask(t *testing.T) {
	p := newPool(t, 2)
	release := occupy(t, p, 1)
	equal(t, must(pool.Map(t.Context(), p, count(0, 20), step)), count(1, 20)...)
	stats := p.Stats()
	slices.SortFunc(stats, func(a, b pool.Stats) int { return a.Succeeded - b.Succeeded })
	equal(t, []int{stats[0].Succeeded, stats[0].Running, stats[1].Succeeded, stats[1].Running}, 0, 1, 20, 0)
	if stats[0].Busy < stats[1].Busy {
		t.Errorf("the task that is still running does not count: %v", stats)
	}
	release()
}

func TestBadInput(t *testing.T) {
	ctx, set := t.Context(), newSet(t, 1)
	p := poolOn(t, set, adding(1), nil)
	var noContext context.Context
	var noFunc pool.Func[state, int32, int32]
	for _, none := range []*pool.Pool[state]{nil, {}} {
		for _, err := range []error{
			errOf(pool.Submit(ctx, none, with(step, 1))), errOf(pool.Map(ctx, none, count(0, 1), step)),
			errOf(pool.First(ctx, none, count(0, 1), step)), last(pool.Stream(ctx, none, slices.Values(count(0, 1)), step)),
			none.Switch(ctx, adding(1)), none.Finish(ctx),
		} {
			fails(t, err, "the pool is nil")
		}
		check(t, none.Close())
		equal(t, []string{none.String(), p.String()}, "pool of 0 workers on 0 devices", "pool of 1 workers on 1 devices")
	}
	for _, err := range []error{
		errOf(pool.New(ctx, nil, adding(1))), errOf(pool.New[state](ctx, set, nil)), errOf(pool.New(noContext, set, adding(1))),
		errOf(pool.Submit(ctx, p, task(nil))), errOf(pool.Submit(noContext, p, with(step, 1))),
		errOf(pool.Map(ctx, p, count(0, 1), noFunc)), errOf(pool.Map(noContext, p, count(0, 1), step)),
		last(pool.Stream(ctx, p, nil, step)), last(pool.Stream(noContext, p, slices.Values(count(0, 1)), step)),
		errOf(new(pool.Future[int]).Wait(ctx)), errOf(submit(t, p, with(step, 1)).Wait(noContext)),
		p.Finish(noContext), p.Shutdown(noContext), p.Switch(ctx, nil), errOf(pool.NewSet(set.Contexts()[0].Devices()[0], nil)),
		state(nil).Launch("step", cl.Range(1)), new(pool.Kernels).Launch("step", cl.Range(1)), new(pool.Barrier).Arrive(nil).Wait(ctx),
	} {
		fails(t, err, "is nil")
	}
	fails(t, errOf(pool.New(ctx, set, adding(1), pool.Queues(0))), "1 to 256 queues")
	fails(t, errOf(pool.New(ctx, set, adding(1), pool.Queues(257))), "1 to 256 queues")
	fails(t, errOf(pool.New(ctx, set, adding(1), pool.Backlog(-1))), "negative")
	fails(t, errOf(pool.NewSet()), cl.ErrNoDevice)
	fails(t, errOf(pool.NewBarrier(0)), "at least one")
}
