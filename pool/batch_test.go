package pool_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

func last[R any](results iter.Seq2[R, error]) (err error) {
	for _, err = range results {
	}
	return err
}

func failOnOdd(ctx context.Context, q *cl.Queue, k state, x int32) (int32, error) {
	if x%2 == 1 {
		return x, io.EOF
	}
	return step(ctx, q, k, x)
}

func TestMapKeepsTheOtherResults(t *testing.T) {
	p := newPool(t, 2)
	values, err := pool.Map(t.Context(), p, count(0, 5), failOnOdd)
	fails(t, err, io.EOF, "run task 1 on", "2 of 5 tasks failed")
	equal(t, values, 1, 0, 3, 0, 5)
	errs, _ := errors.AsType[pool.Errors](err)
	equal(t, []bool{errs[0] == nil, errs[1] == nil, errs[2] == nil, errs[3] == nil, errs[4] == nil}, true, false, true, false, true)
	equal(t, must(pool.Map(t.Context(), p, nil, step)))
}

func TestFailFast(t *testing.T) {
	p := newPool(t, 2)
	var started, returned atomic.Int32
	f := func(ctx context.Context, _ *cl.Queue, _ state, _ int32) (int32, error) {
		defer returned.Add(1)
		if started.Add(1) == 2 {
			return 0, io.EOF
		}
		<-ctx.Done()
		return 0, ctx.Err()
	}
	fails(t, errOf(pool.Map(t.Context(), p, count(0, 100), f, pool.FailFast)), "EOF (100 of 100")
	equal(t, []int32{started.Swap(0), returned.Swap(0)}, 2, 2)
	fails(t, last(pool.Stream(t.Context(), p, slices.Values(count(0, 100)), f, pool.FailFast)), io.EOF)
	if n := started.Load(); n > 3 || returned.Load() != n {
		t.Errorf("%d started, %d returned", n, returned.Load())
	}
}

func TestLongMapHoldsUpNoOtherTask(t *testing.T) {
	p := newPool(t, 1)
	var order []int32
	note := func(ctx context.Context, _ *cl.Queue, _ state, x int32) (int32, error) {
		order = append(order, x)
		return x, ctx.Err()
	}
	must(pool.Map(t.Context(), p, count(0, 4), func(ctx context.Context, q *cl.Queue, k state, x int32) (int32, error) {
		if x == 0 {
			submit(t, p, with(note, -1))
		}
		return note(ctx, q, k, x)
	}))
	equal(t, order, 0, 1, -1, 2, 3)
}

func TestFirst(t *testing.T) {
	p := newPool(t, 2)
	var started atomic.Int32
	loser, gate := make(chan error, 1), make(chan struct{})
	value, err := pool.First(t.Context(), p, count(0, 100), func(ctx context.Context, q *cl.Queue, k state, x int32) (int32, error) {
		if started.Add(1); x == 0 {
			<-gate // beyond the return of First
			loser <- ctx.Err()
			return -1, nil
		}
		return failOnOdd(ctx, q, k, x)
	})
	close(gate)
	check(t, cmp.Or(err, p.Finish(t.Context())))
	fails(t, <-loser, context.Canceled)
	equal(t, []int32{value, started.Load()}, 3, 3)

	fails(t, errOf(pool.First(t.Context(), p, []int32{1, 3}, failOnOdd)), io.EOF, "2 of 2")
	fails(t, errOf(pool.First(t.Context(), p, nil, step)), "no inputs")
}

func TestStreamYieldsAsTasksFinish(t *testing.T) {
	p, gate := newPool(t, 2), make(chan struct{})
	var order []int32
	for r, err := range pool.Stream(t.Context(), p, slices.Values(count(10, 30)), func(ctx context.Context, q *cl.Queue, k state, x int32) (int32, error) {
		if x == 10 {
			<-gate
		}
		return failOnOdd(ctx, q, k, x)
	}) {
		if order = append(order, int32(r.Index)); len(order) == 29 {
			close(gate)
		}
		if odd := r.Input%2 == 1; r.Input != int32(10+r.Index) || odd != errors.Is(err, io.EOF) || odd && r.Value != 0 || !odd && r.Value != r.Input+1 {
			t.Errorf("got %+v, %v", r, err)
		}
	}
	equal(t, order, append(count(1, 29), 0)...)
}

func TestEndlessStream(t *testing.T) {
	p := newPool(t, 2)
	var made, running atomic.Int32
	stopped := make(chan struct{})
	endless := func(yield func(int32) bool) {
		defer close(stopped)
		for yield(made.Add(1)) {
		}
	}
	taken := int32(0)
	for r, err := range pool.Stream(t.Context(), p, endless, func(_ context.Context, _ *cl.Queue, _ state, x int32) (int32, error) {
		running.Add(1)
		defer running.Add(-1)
		runtime.Gosched()
		return -x, nil
	}) {
		if taken++; err != nil || r.Value != -r.Input || made.Load() > taken+5 {
			t.Fatalf("got %+v, %v with %d inputs made and %d taken", r, err, made.Load(), taken)
		}
		if taken == 20_000 {
			break
		}
	}
	equal(t, []int32{running.Load()}, 0)
	<-stopped
}

func TestStreamWhoseInputWaitsForItsResults(t *testing.T) {
	p, inputs := newPool(t, 1), make(chan int32, 1)
	defer close(inputs)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	inputs <- 0
	var got []int32
	for r, err := range pool.Stream(ctx, p, func(yield func(int32) bool) {
		for x := range inputs {
			if !yield(x) {
				return
			}
		}
	}, step) {
		switch got = append(got, r.Value); {
		case r.Index < 0:
			fails(t, err, context.Canceled)
		case r.Value < 3:
			inputs <- r.Value
		default:
			cancel()
		}
	}
	equal(t, got, 1, 2, 3, 0)
}

func TestStreamEndsWithItsInputsPanic(t *testing.T) {
	var got []string
	for r, err := range pool.Stream(t.Context(), newPool(t, 1), func(yield func(int32) bool) { yield(4); panic("dry") }, step) {
		got = append(got, fmt.Sprint(r, err))
	}
	equal(t, got, "{0 4 5} <nil>", "{-1 0 0} pool: stream: panic: dry")
}
