package pool

import (
	"context"
	"errors"
	"slices"

	"github.com/gocl/gocl/cl"
)

// A Func is a [Task] for each of many inputs.
type Func[S, I, R any] func(ctx context.Context, q *cl.Queue, state S, input I) (R, error)

// Map runs f for each input, and returns the results in the order of the inputs. If tasks fail, the error
// is an [Errors], and the other results are there all the same. Near the end, a device that has proved much
// slower than others leaves the last tasks to them.
//
// Map returns when every task has its result, or else when ctx ends: then there are no results, and
// tasks may still be running.
func Map[S, I, R any](ctx context.Context, p *Pool[S], inputs []I, f Func[S, I, R], opts ...TaskOption) ([]R, error) {
	b, err := startBatch(ctx, p, inputs, f, union(opts), nil)
	if err == nil {
		defer b.cancel()
		err = await(ctx, b.done)
	}
	if err != nil {
		return nil, fail("map", err)
	}
	if b.errs != nil {
		if err := ctx.Err(); err != nil {
			return nil, fail("map", err)
		}
		return b.results, b.errs
	}
	return b.results, nil
}

// First runs f for the inputs, in their order, until one succeeds. It returns that result and cancels the
// other tasks, without waiting for those that are running. If all fail, the error is an [Errors].
func First[S, I, R any](ctx context.Context, p *Pool[S], inputs []I, f Func[S, I, R], opts ...TaskOption) (value R, err error) {
	const op = "take first result"
	if len(inputs) == 0 {
		return value, fail(op, errors.New("there are no inputs"))
	}
	winner := make(chan R, 1)
	b, err := startBatch(ctx, p, inputs, f, union(opts), winner)
	if err != nil {
		return value, fail(op, err)
	}
	defer b.cancel()
	select {
	case value = <-winner:
		return value, nil
	case <-b.done:
	case <-ctx.Done():
	}
	switch {
	case len(winner) > 0:
		return <-winner, nil
	case ctx.Err() != nil:
		return value, fail(op, ctx.Err())
	}
	return value, b.errs
}

// A batch is a job over a slice. Its results and errors are the caller's once done is closed.
type batch[R any] struct {
	results []R
	errs    Errors
	done    chan struct{}
	cancel  context.CancelFunc
}

// startBatch submits a batch. If winner is not nil, the first success goes there and cancels the rest.
func startBatch[S, I, R any](ctx context.Context, p *Pool[S], inputs []I, f Func[S, I, R], options TaskOption, winner chan<- R) (*batch[R], error) {
	if err := checkCall(ctx, f); err != nil {
		return nil, err
	}
	inputs = slices.Clone(inputs) // tasks may outlive the call
	b := &batch[R]{results: make([]R, len(inputs))}
	ctx, b.cancel = context.WithCancel(ctx)
	j := &job[S]{
		ctx: ctx, options: options, size: len(inputs), pace: new(pace),
		run: func(ctx context.Context, q *cl.Queue, state S, i int) (err error) {
			b.results[i], err = f(ctx, q, state, inputs[i])
			return err
		},
		end: func(i int, err error) {
			if err != nil {
				b.fail(i, err)
			} else if winner != nil {
				winner <- b.results[i]
				winner = nil
				b.cancel()
			}
			if err != nil && options&FailFast != 0 {
				b.cancel()
			}
		},
	}
	if err := p.submit(j); err != nil {
		b.cancel()
		return nil, err
	}
	b.done = j.done
	return b, nil
}

func (b *batch[R]) fail(i int, err error) {
	if b.errs == nil {
		b.errs = make(Errors, len(b.results))
	}
	b.results[i], b.errs[i] = *new(R), err
}

func checkCall[S, I, R any](ctx context.Context, f Func[S, I, R]) error {
	if f == nil {
		return errNil("function")
	}
	return live(ctx)
}
