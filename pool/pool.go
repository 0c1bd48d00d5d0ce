package pool

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/gocl/gocl/cl"
)

// A Pool is a worker for each queue on the devices of a set. Each worker has state of type S, and runs one
// task at a time. It is safe for concurrent use.
type Pool[S any] struct{ s *scheduler[S] }

// A Setup makes one worker's state, in the context of q. A state that is an [io.Closer] is closed when the
// pool is done with it. The devices are set up at the same time, and the queues of each in turn.
type Setup[S any] func(ctx context.Context, q *cl.Queue) (S, error)

// New starts a pool. If a set-up fails, the states that were made are closed and New fails, unless that
// device was lost and others are left.
func New[S any](ctx context.Context, set *Set, setup Setup[S], opts ...Option) (*Pool[S], error) {
	const op = "create pool"
	config, err := configure(opts)
	if err != nil {
		return nil, fail(op, err)
	}
	contexts := set.Contexts()
	if len(contexts) == 0 {
		return nil, fail(op, errNil("set"))
	}
	s := newScheduler[S](contexts, config)
	if err := s.install(ctx, setup); err != nil {
		s.close()
		return nil, fail(op, err)
	}
	p := &Pool[S]{s}
	runtime.AddCleanup(p, (*scheduler[S]).close, s)
	return p, nil
}

func (p *Pool[S]) check() error {
	if p == nil || p.s == nil {
		return errNil("pool")
	}
	return nil
}

// Switch gives every worker new state, and a new queue. Tasks that were submitted before still run with
// the old state, which is closed after the last of them; those submitted after Switch returns get the
// new. It waits for no task. If it fails, the old state stays.
func (p *Pool[S]) Switch(ctx context.Context, setup Setup[S]) error {
	defer runtime.KeepAlive(p)
	err := p.check()
	if err == nil {
		err = p.s.install(ctx, setup)
	}
	return fail("switch state", err)
}

// Finish waits for the tasks that were submitted before it, and so for the commands on all the queues.
// Their errors go to their own results. There is nothing to flush first, since commands start at once.
func (p *Pool[S]) Finish(ctx context.Context) error {
	const op = "finish"
	if err := cmp.Or(p.check(), live(ctx)); err != nil {
		return fail(op, err)
	}
	for _, done := range p.s.unfinished() {
		if err := await(ctx, done); err != nil {
			return fail(op, err)
		}
	}
	return nil
}

// Close refuses further tasks, waits for those that are running or in the backlog, and closes the
// workers' states and queues. It returns an error if closing a state did. A task must not call it.
func (p *Pool[S]) Close() error { return p.Shutdown(context.Background()) }

// Shutdown is Close with a deadline. If ctx ends first, the tasks that have not started fail with
// [cl.ErrClosed], and the closing goes on in the background.
func (p *Pool[S]) Shutdown(ctx context.Context) error {
	if p.check() != nil {
		return nil //nolint:nilerr // there is nothing to close
	}
	return fail("close pool", p.s.shutdown(ctx))
}

// Stats is what one device of a pool has done so far.
type Stats struct {
	Device *cl.Device
	// Workers is the number of its queues, or 0 once it is lost.
	Workers int
	// Running, Succeeded and Failed count its tasks. One that moved to another device has failed on this.
	Running, Succeeded, Failed int
	// Busy is the time for which it had at least one task.
	Busy time.Duration
	// Lost says why it was retired, and is nil if it was not.
	Lost error
}

func (s Stats) String() string {
	text := fmt.Sprintf("%v: %d tasks in %v", s.Device, s.Succeeded, s.Busy.Round(time.Microsecond))
	if s.Failed > 0 {
		text += fmt.Sprintf(", %d failed", s.Failed)
	}
	if s.Lost != nil {
		text += fmt.Sprintf(", retired: %v", s.Lost)
	}
	return text
}

// Stats returns the statistics of each device, in the order of the set. It works after Close too.
func (p *Pool[S]) Stats() []Stats {
	if p.check() != nil {
		return nil
	}
	return p.s.stats()
}

// Workers returns the number of tasks that can run at once, on the devices that are not lost.
func (p *Pool[S]) Workers() (n int) {
	for _, s := range p.Stats() {
		n += s.Workers
	}
	return n
}

func (p *Pool[S]) String() string {
	return fmt.Sprintf("pool of %d workers on %d devices", p.Workers(), len(p.Stats()))
}
