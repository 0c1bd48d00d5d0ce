package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/pool"
)

//go:embed churn.cl
var source string

// A job is a number of equal tasks. Each uploads values, churns them for some rounds, and downloads them.
type job struct {
	tasks, values, rounds int
	streamed              bool // run by Stream, not Map
}

type worker struct {
	*pool.Kernels
	buffer  *cl.Buffer[uint32]
	in, out []uint32
}

func (w *worker) Close() error { return errors.Join(w.buffer.Close(), w.Kernels.Close()) }

func (j job) setup(ctx context.Context, q *cl.Queue) (w *worker, err error) {
	w = &worker{in: make([]uint32, j.values), out: make([]uint32, j.values)}
	for i := range w.in {
		w.in[i] = uint32(i + 1)
	}
	if w.Kernels, err = pool.Build(source)(ctx, q); err == nil {
		w.buffer, err = cl.NewBuffer[uint32](q.Context(), j.values)
	}
	return w, err
}

// task returns the last value.
func (j job) task(ctx context.Context, q *cl.Queue, w *worker, _ struct{}) (uint32, error) {
	if err := w.buffer.Write(ctx, q, w.in); err != nil {
		return 0, err
	}
	if err := w.Launch("churn", cl.Range(j.values).Padded(), w.buffer, j.rounds); err != nil {
		return 0, err
	}
	err := w.buffer.Read(ctx, q, w.out)
	return w.out[j.values-1], err
}

// open starts a pool for the job. The caller closes it with the returned function.
func (j job) open(set *pool.Set, queues int) (*pool.Pool[*worker], func()) {
	p := report.Must(pool.New(ctx, set, j.setup, pool.Queues(queues)))
	return p, func() { report.Check(errors.Join(p.Close(), set.Close())) }
}

// trial runs the job on a pool, and checks a value of each task.
func (j job) trial(p *pool.Pool[*worker]) report.Trial {
	want := uint32(j.values)
	for range j.rounds {
		want ^= want << 13
		want ^= want >> 17
		want ^= want << 5
	}
	return report.Timed(func() {
		for _, got := range j.run(p) {
			if got != want {
				report.Check(fmt.Errorf("a task gave %d, want %d", got, want))
			}
		}
	})
}

func (j job) run(p *pool.Pool[*worker]) (results []uint32) {
	inputs := make([]struct{}, j.tasks)
	if !j.streamed {
		return report.Must(pool.Map(ctx, p, inputs, j.task))
	}
	for r, err := range pool.Stream(ctx, p, slices.Values(inputs), j.task) {
		results = append(results, report.Must(r.Value, err))
	}
	return results
}

func (j job) String() string {
	name := fmt.Sprintf("%d tasks of %s, %d rounds", j.tasks, report.Bytes(4*j.values), j.rounds)
	if j.streamed {
		name += ", streamed"
	}
	return name
}
