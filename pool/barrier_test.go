package pool_test

import (
	"cmp"
	"context"
	"io"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

func TestBarrierOpensWhenCommandsHaveEnded(t *testing.T) {
	contexts, barrier := newSet(t, 3).Contexts(), must(pool.NewBarrier(3))
	data := make([]int32, 3)
	var kernels []state
	for _, c := range contexts {
		kernels = append(kernels, must(adding(1)(t.Context(), c.Queue())))
	}
	for round := range int32(3) {
		r := barrier.Round()
		var gate *cl.UserEvent
		for i, c := range contexts {
			if i == int(round) {
				gate = hold(c.Queue())
			}
			must(stepSlice(t.Context(), c.Queue(), kernels[i], data[i:i+1]))
			if i == 2 {
				fails(t, r.Wait(soon(t)), context.DeadlineExceeded)
			}
			equal(t, []*pool.Round{barrier.Arrive(c.Queue())}, r)
		}
		fails(t, r.Wait(soon(t)), context.DeadlineExceeded)
		check(t, gate.Complete())
		check(t, r.Wait(t.Context()))
		equal(t, data, round+1, round+1, round+1)
	}
}

func TestBarrierReportsFailures(t *testing.T) {
	contexts, barrier := newSet(t, 2).Contexts(), must(pool.NewBarrier(2))
	a, b := contexts[0].Queue(), contexts[1].Queue()
	event := must(contexts[0].NewUserEvent())
	barrier.Arrive(a, event.Event)
	r := barrier.Arrive(b)
	check(t, event.Fail(io.EOF))
	fails(t, r.Wait(t.Context()), io.EOF)

	barrier.Arrive(nil)
	fails(t, barrier.Arrive(b).Wait(t.Context()), "the queue is nil")

	barrier.Arrive(a)
	check(t, barrier.Arrive(b).Wait(t.Context()))
}

// In each round a task steps its neighbour's number of the round before.
func TestBarrierBetweenTasks(t *testing.T) {
	p := newPool(t, 2, pool.Queues(2))
	n := p.Workers()
	barrier, data := must(pool.NewBarrier(n)), count(0, n)
	must(pool.Map(t.Context(), p, count(0, n), func(ctx context.Context, q *cl.Queue, k state, i int32) (int32, error) {
		for round := range 3 * n {
			at := (int(i) + round) % n
			if err := cmp.Or(errOf(stepSlice(ctx, q, k, data[at:at+1])), barrier.Arrive(q).Wait(ctx)); err != nil {
				return 0, err
			}
		}
		return 0, nil
	}, pool.FailFast))
	equal(t, data, count(3*n, n)...)
}
