package cl

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/query"
)

// A Pipe is a first-in, first-out store of packets that kernels write and read. The host cannot reach
// its contents. It is safe for concurrent use.
type Pipe[T any] struct {
	_ [0]*Pipe[T]
	o *object
}

// NewPipe makes a pipe with room for n packets, which is at least one. Kernels that use it need
// [Standard] 2.0 or 3.0.
func NewPipe[T any](c *Context, n int) (*Pipe[T], error) {
	o, err := newPipe[T](c, n)
	if err != nil {
		return nil, fail("create pipe", err)
	}
	return &Pipe[T]{o: o}, nil
}

func newPipe[T any](c *Context, n int) (*object, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	defer c.leave()
	elem, err := elementType[T]()
	if err != nil {
		return nil, err
	}
	for _, d := range c.core.devices {
		if d.info.MaxPipeArgs == 0 || d.Version().AtLeast(3, 0) && !d.info.PipeSupport {
			return nil, unsupported(d, "pipes")
		}
		if elem.Size > d.info.PipeMaxPacketSize {
			return nil, fmt.Errorf("a packet of %d bytes is larger than the device's limit of %d", elem.Size, d.info.PipeMaxPacketSize)
		}
	}
	if n < 1 || n > math.MaxInt32 {
		return nil, fmt.Errorf("room for %d packets is not between 1 and %d", n, math.MaxInt32)
	}
	size, err := c.core.budget.sizeOf("packets", elem.Size, n)
	if err != nil {
		return nil, err
	}
	handle, err := c.core.allocate(size, func() (raw.Mem, error) {
		return raw.CreatePipe(c.core.handle, 0, uint32(elem.Size), uint32(n), nil)
	})
	if err != nil {
		return nil, err
	}
	return c.newObject(pipeObject, c.core.newMemory(handle, size, size, 0), elem, &c.core.resource)
}

// AdoptPipe wraps a pipe of the context that another library made.
func AdoptPipe[T any](c *Context, handle raw.Mem) (*Pipe[T], error) {
	o, err := adoptMemory[T](c, pipeObject, handle, func(o *object, typ raw.MemObjectType) error {
		if typ != raw.MEM_OBJECT_PIPE {
			return errors.New("the handle is not a pipe")
		}
		size, sizeErr := query.Value[uint32](query.Of(raw.GetPipeInfo, handle, raw.PIPE_PACKET_SIZE))
		n, err := query.Value[uint32](query.Of(raw.GetPipeInfo, handle, raw.PIPE_MAX_PACKETS))
		if err = cmp.Or(sizeErr, err); err == nil && int(size) != o.elem.Size {
			err = fmt.Errorf("its packets have %d bytes, and %s has %d", size, o.elem.Name, o.elem.Size)
		}
		o.resize(box.Size{int(n) * int(size), 1, 1})
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Pipe[T]{o: o}, nil
}

// Cap returns the number of packets that the pipe has room for.
func (p *Pipe[T]) Cap() int { return orZero(p).o.len() }

// Raw returns a handle that is valid until p is closed or collected.
func (p *Pipe[T]) Raw() (raw.Mem, error) { return orZero(p).o.raw(pipeObject) }

// Close frees the pipe once the commands that use it have ended.
func (p *Pipe[T]) Close() error { return orZero(p).o.close() }

// Closed reports whether the pipe or its context has been closed.
func (p *Pipe[T]) Closed() bool { return orZero(p).o.isClosed() }

func (p *Pipe[T]) String() string {
	if orZero(p).o == nil {
		return "nil pipe"
	}
	return describe(fmt.Sprintf("pipe of %d %s", p.Cap(), p.o.elem.Name), p.Closed())
}
