package pool

import (
	"cmp"
	"context"
	"iter"

	"github.com/gocl/gocl/cl"
)

// A Result is the outcome of one input of a [Stream].
type Result[I, R any] struct {
	// Index is the input's place in the sequence, from 0. It is -1 with an error that ends the stream.
	Index int
	Input I
	Value R
}

// Stream runs f for each input, and yields the results as they finish, each with its task's error. It holds
// at most twice as many inputs as there are workers, and one more, so the sequence may be endless.
//
// If ctx ends or the pool refuses a task, the last pair has that error. Leaving the loop early cancels the
// other tasks, and waits for those that are running until ctx ends.
//
// inputs runs on a goroutine of its own, so that results arrive while it blocks. When the stream ends
// early, that goroutine is not waited for: it stops at its next input.
func Stream[S, I, R any](ctx context.Context, p *Pool[S], inputs iter.Seq[I], f Func[S, I, R], opts ...TaskOption) iter.Seq2[Result[I, R], error] {
	options := union(opts)
	return func(yield func(Result[I, R], error) bool) {
		err := cmp.Or(p.check(), checkCall(ctx, f))
		if inputs == nil {
			err = errNil("sequence")
		}
		if err == nil {
			window := max(1, 2*p.Workers())
			s := &stream[S, I, R]{
				pool: p, f: f, options: options, pace: &pace{open: true},
				room: make(chan struct{}, window), finished: make(chan *item[I, R], window),
			}
			err = s.run(ctx, inputs, yield)
		}
		if err != nil {
			yield(Result[I, R]{Index: -1}, fail("stream", err))
		}
	}
}

// A stream is one pass over the results of Stream.
type stream[S, I, R any] struct {
	pool    *Pool[S]
	f       Func[S, I, R]
	options TaskOption
	pace    *pace

	room     chan struct{} // holds a token for each task whose result has not been taken
	finished chan *item[I, R]
}

type item[I, R any] struct {
	Result[I, R]
	err error
}

// run yields the results, and returns the error that ends them. It returns nil if the loop was left.
func (s *stream[S, I, R]) run(ctx context.Context, inputs iter.Seq[I], yield func(Result[I, R], error) bool) (err error) {
	tasks, cancel := context.WithCancel(ctx)
	defer s.wait(ctx)
	defer cancel()
	fed := make(chan error, 1)
	go guard(func() error { return s.feed(tasks, inputs) }, func(err error) { fed <- err })
	for fed := fed; fed != nil || len(s.room) > 0; {
		select {
		case err = <-fed:
			fed = nil
		case <-ctx.Done():
			return ctx.Err()
		case it := <-s.finished:
			last := it.err != nil && s.options&FailFast != 0
			if last {
				cancel()
			}
			<-s.room
			if !yield(it.Result, it.err) || last {
				return nil
			}
		}
	}
	return err
}

// wait takes all the room, which it gets when no task is left, unless ctx ends first.
func (s *stream[S, I, R]) wait(ctx context.Context) {
	for range cap(s.room) {
		select {
		case s.room <- struct{}{}:
		case <-s.finished: // its token is kept
		case <-ctx.Done():
			return
		}
	}
}

func (s *stream[S, I, R]) feed(ctx context.Context, inputs iter.Seq[I]) error {
	index := 0
	for input := range inputs {
		select {
		case s.room <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := s.submit(ctx, &item[I, R]{Result: Result[I, R]{Index: index, Input: input}}); err != nil {
			<-s.room
			return err
		}
		index++
	}
	return nil
}

func (s *stream[S, I, R]) submit(ctx context.Context, it *item[I, R]) error {
	return s.pool.submit(&job[S]{
		ctx: ctx, options: s.options, size: 1, first: it.Index, pace: s.pace,
		run: func(ctx context.Context, q *cl.Queue, state S, _ int) (err error) {
			it.Value, err = s.f(ctx, q, state, it.Input)
			return err
		},
		end: func(_ int, err error) {
			if it.err = err; err != nil {
				it.Value = *new(R)
			}
			s.finished <- it
		},
	})
}
