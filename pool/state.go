package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/gocl/gocl/cl"
)

// A generation is what one Setup made for all the workers. It has queues of its own, so that making it
// neither waits for running tasks nor sees their failures.
type generation[S any] struct {
	slots []slot[S] // by worker
	users int       // its jobs, and one more while it is being made or is current
}

type slot[S any] struct {
	queue *cl.Queue
	state S
	made  bool
}

// install makes a generation, and makes it the current one.
func (s *scheduler[S]) install(ctx context.Context, setup Setup[S]) error {
	if setup == nil {
		return errNil("set-up function")
	}
	if err := live(ctx); err != nil {
		return err
	}
	g := &generation[S]{slots: make([]slot[S], len(s.workers)), users: 2} // one for each goroutine here
	s.mu.Lock()
	if s.refusal != nil {
		defer s.mu.Unlock()
		return s.refusal
	}
	s.generations++
	s.mu.Unlock()

	var failure error
	done := make(chan struct{})
	go func() {
		failure = s.fill(ctx, g, setup)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.releaseLocked(g)
		close(done)
	}()
	err := await(ctx, done)
	if err == nil && failure != nil {
		err = failure
		_ = g.close() // now, so that the caller finds the memory free; the set-up's error matters more
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if err = cmp.Or(err, s.refusal); err == nil {
		s.current, g = g, s.current
	}
	s.releaseLocked(g)
	return err
}

// fill sets up the slots of every device that is not lost.
func (s *scheduler[S]) fill(ctx context.Context, g *generation[S], setup Setup[S]) error {
	var group errgroup.Group
	for i, stats := range s.stats() {
		if stats.Lost != nil {
			continue
		}
		d := s.devices[i]
		group.Go(func() error {
			for w := i; w < len(g.slots); w += len(s.devices) {
				if err := g.slots[w].fill(ctx, d, setup, s.queueOptions); err != nil {
					return s.setupFailed(d, err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// setupFailed retires the device if it is lost, and else returns the error.
func (s *scheduler[S]) setupFailed(d *device, err error) error {
	if errors.Is(err, cl.ErrDeviceLost) {
		if _, lost := drain(d.context.Queue()); lost != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.retireLocked(d, lost)
			return nil
		}
	}
	return fmt.Errorf("set up %v: %w", d.Device, err)
}

func (s *slot[S]) fill(ctx context.Context, d *device, setup Setup[S], opts []cl.QueueOption) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.queue, err = d.context.NewQueue(d.Device, opts...); err != nil {
		return err
	}
	return guarded(func() (err error) {
		if s.state, err = setup(ctx, s.queue); err != nil {
			return err
		}
		s.made = true
		return s.queue.Finish(ctx)
	})
}

// releaseLocked ends one use of a generation, and closes it after the last.
func (s *scheduler[S]) releaseLocked(g *generation[S]) {
	if g == nil {
		return
	}
	if g.users--; g.users > 0 {
		return
	}
	go func() {
		err := g.close()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.closeErr = cmp.Or(s.closeErr, err)
		if s.generations--; s.generations == 0 {
			close(s.closed)
		}
	}()
}

// close closes each state and then its queue, and returns the first error.
func (g *generation[S]) close() (first error) {
	for _, s := range g.slots {
		if closer, ok := any(s.state).(io.Closer); ok && s.made {
			if err := guarded(closer.Close); err != nil && first == nil {
				first = fmt.Errorf("close the state of %v: %w", s.queue.Device(), err)
			}
		}
		_ = s.queue.Close() // it never fails
	}
	g.slots = nil
	return first
}
