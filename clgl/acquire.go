package clgl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/gocl/gocl/cl"
)

// An item is an object in one call of Acquire.
type item struct {
	*object
	memory cl.AnyMemory
	twin   twin
}

// Acquire lends wrapped objects to OpenCL while f runs, and returns f's error or its own.
//
// The commands that f enqueues on q see all that OpenGL has done to the objects. When Acquire returns,
// those commands have ended and OpenGL sees what they did, also if f failed or panicked. f runs on the
// calling goroutine, and must not use the objects in OpenGL. It may acquire others. Its commands on other
// queues must follow a marker of q, and end before it returns.
//
// In the mode Copied, a ReadOnly object is copied to OpenCL and not back. A WriteOnly one is copied back,
// and to OpenCL the first time only, so that the elements which f leaves alone undo what OpenGL has
// written to them since.
//
// If ctx ends first, Acquire returns without waiting for the commands. The objects' contents in OpenGL are
// then undefined until the next Acquire of them, which waits for those commands.
func (c *Context) Acquire(ctx context.Context, q *cl.Queue, f func() error, objects ...cl.AnyMemory) (err error) {
	defer runtime.UnlockOSThread()
	items, err := c.prepare(ctx, q, f == nil, objects)
	if err != nil {
		return fail("acquire", err)
	}
	s := scope{c: c, q: q, items: items}
	if err := s.begin(ctx); err != nil {
		return fail("acquire", err)
	}
	defer func() {
		switch endErr := fail("release", s.end(ctx)); {
		case err == nil:
			err = endErr
		case endErr != nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err())):
			err = fmt.Errorf("%w; %w", err, endErr)
		}
	}()
	return f()
}

// prepare enters the context, checks Acquire's arguments, and waits until the objects are free.
func (c *Context) prepare(ctx context.Context, q *cl.Queue, noFunc bool, objects []cl.AnyMemory) ([]item, error) {
	switch err := c.enter(); {
	case err != nil:
		return nil, err
	case ctx == nil || q == nil || noFunc:
		return nil, errors.New("the context.Context, the queue or the function is nil")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case q.Context() != c.Context:
		return nil, errors.New("the queue belongs to another context")
	case q.Closed():
		return nil, fmt.Errorf("the queue is %w", cl.ErrClosed)
	}
	items := make([]item, 0, len(objects))
	for i, m := range objects {
		o, ok := cl.GuardOf(m).(*object)
		if !ok {
			return nil, fmt.Errorf("object %d (%v) does not wrap an OpenGL object", i+1, m)
		}
		it, err := c.itemOf(ctx, o, m)
		if err != nil {
			return nil, o.explain(err)
		}
		if !slices.ContainsFunc(items, func(other item) bool { return other.object == o }) {
			items = append(items, it)
		}
	}
	return items, nil
}

func (c *Context) itemOf(ctx context.Context, o *object, m cl.AnyMemory) (item, error) {
	t, sameType := o.twinOf(m)
	switch {
	case m.Context() != c.Context:
		return item{}, errors.New("it belongs to another context")
	case m.Closed():
		return item{}, fmt.Errorf("it is %w", cl.ErrClosed)
	case !sameType || m.Len() != o.length:
		return item{}, errors.New("a view was given: acquire the object itself, which covers its views")
	case o.acquired.Load():
		return item{}, errors.New("it is acquired already")
	}
	ends := c.keeper.returning(&o.Ref) // through an earlier wrapper too
	if o.busy != nil {
		ends = append(ends, o.busy)
	}
	for _, end := range ends {
		select {
		case <-end:
		case <-ctx.Done():
			return item{}, ctx.Err()
		}
	}
	o.busy = nil
	return item{o, m, t}, c.gl.Verify(&o.Object)
}

func (o *object) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%v: %w", o.Ref, err)
}

// A scope is the time for which objects are OpenCL's.
type scope struct {
	c     *Context
	q     *cl.Queue
	items []item
	loan  *loan // nil if none is shared
}

// begin copies first: if that fails, there is nothing to give back.
func (s *scope) begin(ctx context.Context) (err error) {
	s.allow(true)
	for _, it := range s.items {
		if it.isCopied() && (it.access != cl.WriteOnly || !it.filled) {
			if err := it.fetch(ctx, s.c.gl, s.q); err != nil {
				s.abandon()
				return it.explain(err)
			}
			it.filled = true
		}
	}
	if slices.ContainsFunc(s.items, item.isShared) {
		s.c.gl.Finish()
		if s.loan, err = s.c.borrow(s.q, s.items); err != nil {
			s.abandon()
		}
	}
	return err
}

func (s *scope) end(ctx context.Context) (err error) {
	glErr := s.c.enter() // f may have closed the context, or made another one current
	defer runtime.UnlockOSThread()
	if s.loan != nil {
		defer func() { s.c.keeper.end(s.loan, s.items[0].busy) }()
	}
	if s.loan != nil && !errors.Is(glErr, ErrNoContext) {
		err = s.loan.giveBack(ctx)
	} else {
		err = finish(ctx, s.q)
	}
	if err = cmp.Or(glErr, err); glErr != nil || err != nil && (ctx.Err() != nil || s.q.Closed()) {
		s.abandon()
		return err
	}
	defer s.allow(false)
	for _, it := range s.items {
		if it.isCopied() && it.access != cl.ReadOnly {
			err = cmp.Or(err, it.explain(it.store(ctx, s.c.gl, s.q)))
		}
	}
	return err
}

// abandon ends a scope whose commands may still be running.
func (s *scope) abandon() {
	s.allow(false)
	done := s.q.Done()
	for _, it := range s.items {
		it.busy = done
	}
}

// finish is the queue's Finish, and also waits if the queue has been closed.
func finish(ctx context.Context, q *cl.Queue) error {
	err := q.Finish(ctx)
	if errors.Is(err, cl.ErrClosed) {
		select {
		case <-q.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

func (s *scope) allow(commands bool) {
	for _, it := range s.items {
		it.acquired.Store(commands)
	}
}

func (it item) isShared() bool { return it.mode == Shared && !it.isEmpty() }
func (it item) isCopied() bool { return it.mode == Copied && !it.isEmpty() }
