package pool_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

// A ledger makes states, and counts those that are open.
type ledger struct {
	open     atomic.Int32
	closeErr error
}

type entry struct {
	ledger *ledger
	queue  *cl.Queue
	inUse  atomic.Bool
	closed bool
}

func (l *ledger) setup(_ context.Context, q *cl.Queue) (*entry, error) {
	l.open.Add(1)
	return &entry{ledger: l, queue: q}, nil
}

func (e *entry) Close() error {
	e.closed = true
	e.ledger.open.Add(-1)
	return cmp.Or(e.queue.Finish(context.Background()), e.ledger.closeErr)
}

// use returns the ledger of a state that is the task's alone, and open.
func use(_ context.Context, q *cl.Queue, e *entry) (*ledger, error) {
	if e.inUse.Swap(true) || e.closed || q != e.queue {
		return nil, errors.New("the state is another's")
	}
	defer e.inUse.Store(false)
	runtime.Gosched()
	return e.ledger, nil
}

func TestStatesCloseAfterTheirLastTask(t *testing.T) {
	ctx := t.Context()
	var old, fresh ledger
	p := poolOn(t, newSet(t, 2), old.setup, pool.Queues(3, cl.Profiling))
	gate := make(chan struct{})
	f := must(pool.Submit(ctx, p, func(ctx context.Context, q *cl.Queue, e *entry) (*ledger, error) {
		<-gate
		equal(t, []cl.QueueOption{q.Options()}, cl.Profiling)
		return use(ctx, q, e)
	}))
	check(t, p.Switch(ctx, fresh.setup))
	equal(t, []int32{old.open.Load(), fresh.open.Load()}, 6, 6)
	close(gate)
	equal(t, []*ledger{must(f.Wait(ctx)), must(must(pool.Submit(ctx, p, use)).Wait(ctx))}, &old, &fresh)
	eventually(t, "closing the old states", func() bool { return old.open.Load() == 0 })

	fresh.closeErr = io.EOF
	fails(t, p.Close(), io.EOF, "close the state of")
	equal(t, []int32{fresh.open.Load()}, 0)
	fails(t, p.Switch(ctx, old.setup), cl.ErrClosed)
}

func TestFailedSetup(t *testing.T) {
	ctx, set := t.Context(), newSet(t, 2)
	var good, bad ledger
	p := poolOn(t, set, good.setup, pool.Queues(2))
	for _, failure := range []func() error{func() error { return io.EOF }, func() error { panic(io.EOF) }} {
		setup := func(ctx context.Context, q *cl.Queue) (*entry, error) {
			if q.Context() == set.Contexts()[1] {
				return nil, failure()
			}
			return bad.setup(ctx, q)
		}
		fails(t, errOf(pool.New(ctx, set, setup)), io.EOF, "set up", set.Contexts()[1].Devices()[0])
		fails(t, p.Switch(ctx, setup), io.EOF)
		equal(t, []int32{bad.open.Load(), good.open.Load()}, 0, 4)
	}

	gate := make(chan struct{})
	hung := func(ctx context.Context, q *cl.Queue) (*entry, error) { <-gate; return bad.setup(ctx, q) }
	fails(t, errOf(pool.New(soon(t), set, hung)), context.DeadlineExceeded)
	fails(t, p.Switch(soon(t), hung), context.DeadlineExceeded)
	close(gate)
	equal(t, []*ledger{must(must(pool.Submit(ctx, p, use)).Wait(ctx))}, &good)
	check(t, p.Close())
	eventually(t, "closing the late states", func() bool { return bad.open.Load() == 0 })
}

func TestBuild(t *testing.T) {
	set := newSet(t, 1)
	files := fstest.MapFS{"a.cl": {Data: []byte("kernel void step(global int *a) { *a *= 3; }")}}
	p := poolOn(t, set, pool.BuildFS(files, "a.cl"))
	equal(t, results(t, submit(t, p, with(step, 5))), 15)
	_, err := pool.New(t.Context(), set, pool.Build("kernel void f() { oops; }"))
	if _, ok := errors.AsType[*cl.BuildError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestCloseWaitsForTasks(t *testing.T) {
	p := newPool(t, 1, pool.Backlog(1))
	release, pending := occupy(t, p, 1), submit(t, p, with(step, 1))
	closed := make(chan error, 2)
	for range 2 {
		time.AfterFunc(10*time.Millisecond, func() { closed <- p.Close() })
	}
	fails(t, errOf(pool.Submit(t.Context(), p, with(step, 2))), cl.ErrClosed) // blocked until then
	if <-soon(t).Done(); len(closed) > 0 {
		t.Error("Close returned with a task running")
	}
	release()
	check(t, cmp.Or(<-closed, <-closed))
	if !isDone(pending) {
		t.Error("Close returned with a task pending")
	}
	equal(t, results(t, pending), 2)
	fails(t, last(pool.Stream(t.Context(), p, slices.Values(count(0, 3)), step)), cl.ErrClosed)
}

func TestDroppedPoolCloses(t *testing.T) {
	var l ledger
	f := must(pool.Submit(t.Context(), must(pool.New(t.Context(), newSet(t, 2), l.setup)), use))
	eventually(t, "closing the states", func() bool { return l.open.Load() == 0 })
	must(f.Wait(t.Context()))
}
