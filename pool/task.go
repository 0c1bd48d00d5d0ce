package pool

import (
	"context"

	"github.com/gocl/gocl/cl"
)

// A Task is work for any one worker, which lends it its queue and its state until it returns. It need not
// wait for its commands: the worker does, and their failure is the task's. It must not close the queue.
type Task[S, R any] func(ctx context.Context, q *cl.Queue, state S) (R, error)

// A Future is the result of a task. It is safe for concurrent use, and may be dropped.
type Future[R any] struct {
	done  chan struct{}
	value R
	err   error
}

// Submit adds a task to the backlog, and waits for room if that is full. ctx is the task's context too:
// if it ends before the task has started, the task fails at once.
func Submit[S, R any](ctx context.Context, p *Pool[S], task Task[S, R], opts ...TaskOption) (*Future[R], error) {
	const op = "submit task"
	if task == nil {
		return nil, fail(op, errNil("task"))
	}
	f := new(Future[R])
	j := &job[S]{
		ctx: ctx, options: union(opts), size: 1, first: unnumbered,
		run: func(ctx context.Context, q *cl.Queue, state S, _ int) (err error) {
			f.value, err = task(ctx, q, state)
			return err
		},
		end: func(_ int, err error) {
			if f.err = err; err != nil {
				f.value = *new(R)
			}
		},
	}
	if err := p.submit(j); err != nil {
		return nil, fail(op, err)
	}
	f.done = j.done
	return f, nil
}

// Done returns a channel that is closed when the task has its result. By then it has returned, and the
// commands on its queue have ended, or else it will never start.
func (f *Future[R]) Done() <-chan struct{} {
	if f == nil {
		return nil
	}
	return f.done
}

// Wait returns the task's result. If ctx ends first it returns that error, and can be called again.
func (f *Future[R]) Wait(ctx context.Context) (value R, err error) {
	const op = "wait for task"
	if f.Done() == nil {
		return value, fail(op, errNil("future"))
	}
	if err := await(ctx, f.done); err != nil {
		return value, fail(op, err)
	}
	return f.value, f.err
}
