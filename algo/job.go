package algo

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"weak"

	"github.com/gocl/gocl/cl"
)

// A state is what the package keeps with a context.
type state struct {
	devices  sync.Map // *cl.Device to *device
	programs programs
	scratch  scratchPool
}

func stateOf(c *cl.Context) (*state, error) {
	return cl.Attach(c, func() *state { return &state{programs: programs{c: c, all: map[programKey]*program{}}} })
}

func (s *state) FreeScratch() { s.scratch.free() }

func (s *state) Close() error {
	s.scratch.free()
	return s.programs.close()
}

// A span is a buffer as the kernels take it.
type span struct {
	role       string
	view, base cl.AnyBuffer
	offset, n  int // in elements
	size       int // of an element
}

func spanOf[T any](role string, b *cl.Buffer[T]) span {
	return span{role, b, b.Base(), b.Offset(), b.Len(), int(reflect.TypeFor[T]().Size())}
}

// A job is one call. After its first failure its methods do nothing, so a call reads as a plain list of
// steps. Whatever can be refused comes before the first launch that changes the user's memory.
type job struct {
	*device
	ctx      context.Context
	q        *cl.Queue
	state    *state
	borrowed []*scratch
	launched bool // and not waited for since
	waited   bool
	err      error
}

// run checks a call's buffers, and does its work.
func run(ctx context.Context, q *cl.Queue, op string, buffers []span, work func(*job)) error {
	j := &job{ctx: ctx, q: q}
	if j.err = j.begin(buffers); j.err == nil {
		work(j)
		j.end()
	}
	if j.err != nil {
		return fmt.Errorf("algo: %s: %w", op, j.err)
	}
	return nil
}

func (j *job) begin(buffers []span) (err error) {
	switch {
	case j.ctx == nil:
		return errors.New("the context.Context is nil")
	case j.ctx.Err() != nil:
		return j.ctx.Err()
	case j.q.Context() == nil:
		return errors.New("the queue is nil")
	case j.q.Closed():
		return fmt.Errorf("the queue is %w", cl.ErrClosed)
	}
	for _, b := range buffers {
		switch {
		case b.view.Context() == nil:
			return fmt.Errorf("%s is nil", b.role)
		case b.view.Context() != j.q.Context():
			return fmt.Errorf("%s belongs to another context", b.role)
		case b.view.Closed():
			return fmt.Errorf("%s is %w", b.role, cl.ErrClosed)
		case b.n > MaxLen:
			return fmt.Errorf("%s has %d elements, and the limit is %d", b.role, b.n, MaxLen)
		}
	}
	if j.state, err = stateOf(j.q.Context()); err == nil {
		j.device, err = j.state.device(j.ctx, j.q.Device())
	}
	return err
}

func (j *job) end() {
	if len(j.borrowed) == 0 {
		return
	}
	var done *cl.Event
	if j.launched {
		var err error
		if done, err = j.q.Marker(); err != nil {
			closeScratch(j.borrowed)
			return
		}
	}
	for _, s := range j.borrowed {
		if j.launched || j.waited { // or else the last user's mark stands
			s.queue, s.done = weak.Make(j.q), done
		}
	}
	j.state.scratch.put(j.borrowed, j.memory)
}

func (j *job) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

func (j *job) sameLength(a, b span) {
	if a.n != b.n {
		j.fail(fmt.Errorf("%s has %d elements and %s has %d", a.role, a.n, b.role, b.n))
	}
}

func (j *job) apart(a, b span) {
	if a.view.Overlaps(b.view) {
		j.fail(fmt.Errorf("%s and %s overlap", a.role, b.role))
	}
}

// apartOrSame lets an element be written where it was read.
func (j *job) apartOrSame(a, b span) {
	if a.offset != b.offset || a.size != b.size {
		j.apart(a, b)
	}
}

func (j *job) program(r recipe) *program {
	if r.doubles && !j.doubles {
		j.fail(fmt.Errorf("%w: %s has no doubles", cl.ErrUnsupported, j.q.Device().Name()))
	}
	if j.err == nil {
		var p *program
		if p, j.err = j.state.programs.get(j.ctx, j.q.Device(), r); j.err == nil {
			return p
		}
	}
	return &program{shape: r.shape}
}

// scratch borrows room for n elements of a size, until the call ends.
func (j *job) scratch(n, size int) span {
	if j.err != nil {
		return span{}
	}
	s, err := j.state.scratch.take(j.q, n*size)
	if j.err = err; err != nil {
		return span{}
	}
	j.borrowed = append(j.borrowed, s)
	return span{view: s.words, base: s.words, n: n, size: size}
}

// launch runs a kernel after all that came before. A span stands for its base and its offset.
func (j *job) launch(p *program, kernel string, groups int, args ...any) {
	flat := make([]any, 0, 2*len(args))
	for _, arg := range args {
		if s, ok := arg.(span); ok {
			flat = append(flat, s.base, s.offset)
		} else {
			flat = append(flat, arg)
		}
	}
	if !j.launched {
		j.order()
	}
	if j.err == nil {
		j.launched, j.err = true, j.q.Launch(p.kernels[kernel], cl.Range(groups*p.threads).Group(p.threads), flat...)
	}
	j.order()
}

func (j *job) order() {
	if j.err == nil && j.q.Options()&cl.OutOfOrder != 0 {
		_, j.err = j.q.Barrier()
	}
}

// clear zeroes the first words of a span whose offset counts words.
func (j *job) clear(p *program, s span, words int) {
	j.launch(p, "clear", min(ceilDiv(words, 16*p.threads), max(1, 8*j.units*digit(!j.chunks))), s, words)
}

// read waits for the first element of scratch memory.
func read[T Number](j *job, s span) (value T) {
	if j.err != nil {
		return value
	}
	words, _ := s.view.(*cl.Buffer[uint32])
	var elements *cl.Buffer[T]
	if words, j.err = words.Slice(0, 2); j.err == nil {
		elements, j.err = cl.Cast[T](words)
	}
	if j.err == nil {
		value, j.err = elements.Get(j.ctx, j.q, 0)
	}
	j.launched, j.waited = j.err != nil, j.err == nil
	return value
}
