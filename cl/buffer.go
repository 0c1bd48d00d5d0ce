package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/ctype"
)

// A Buffer is an array in a context's memory, or a view of part of one. It is safe for concurrent use.
//
// T is a sized number, a [Half], a complex number, a vector, or an array or struct of those. It cannot
// hold pointers, int, uint or bool.
type Buffer[T any] struct {
	_ [0]*Buffer[T]
	o *object
}

func (b *Buffer[T]) object() *object { return orZero(b).o }

func wrapBuffer[T any](op string, o *object, err error) (*Buffer[T], error) {
	if err != nil {
		return nil, fail(op, err)
	}
	return &Buffer[T]{o: o}, nil
}

// NewBuffer makes a buffer of n elements, all zero. It waits for no queue, and is ready on each.
func NewBuffer[T any](c *Context, n int, opts ...MemOption) (*Buffer[T], error) {
	options := union(opts)
	o, err := newBuffer[T](c, n, options, driverFlags|Uninitialized|FineGrained, func(size int) (*memory, error) {
		m, err := c.core.newCopy(size, options, nil)
		if err == nil && size > 0 && options&(Uninitialized|SharedVirtual) == 0 {
			m.zeroWith(fillStep(m.handle, 0, size, zeroPattern[:]))
		}
		return m, err
	})
	return wrapBuffer[T]("create buffer", o, err)
}

// BufferOf makes a buffer that holds a copy of data. It waits for no queue, and is ready on each.
func BufferOf[T any](c *Context, data []T, opts ...MemOption) (*Buffer[T], error) {
	options := union(opts)
	o, err := newBuffer[T](c, len(data), options, driverFlags|FineGrained, func(size int) (*memory, error) {
		return c.core.newCopy(size, options, bytesOf(data))
	})
	return wrapBuffer[T]("create buffer", o, err)
}

// BufferOver makes a buffer whose memory is data itself, which a device that shares the host's memory
// uses without a copy. Until the driver has released it (see [Buffer.OnRelease]) the slice is kept alive,
// and is up to date only inside [Buffer.Map].
func BufferOver[T any](c *Context, data []T, opts ...MemOption) (*Buffer[T], error) {
	options := union(opts)
	o, err := newBuffer[T](c, len(data), options, kernelAccess|hostAccess, func(size int) (*memory, error) {
		if size == 0 {
			return c.core.newMemory(0, 0, 0, options), nil
		}
		pin := new(runtime.Pinner)
		pin.Pin(&data[0])
		return c.core.newHostMemory(bytesOf(data), 0, options, pin.Unpin)
	})
	return wrapBuffer[T]("create buffer over slice", o, err)
}

func newBuffer[T any](c *Context, n int, options, allowed MemOption, create func(size int) (*memory, error)) (*object, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	defer c.leave()
	elem, err := elementType[T]()
	if err = cmp.Or(err, options.check(allowed)); err != nil {
		return nil, err
	}
	if n < 0 {
		return nil, fmt.Errorf("the length %d is negative", n)
	}
	size, err := c.core.budget.sizeOf("elements", elem.Size, n)
	if err != nil {
		return nil, err
	}
	m, err := create(size)
	if err != nil {
		return nil, err
	}
	return c.newObject(bufferObject, m, elem, &c.core.resource)
}

// AdoptBuffer wraps a buffer of the context that another library made.
func AdoptBuffer[T any](c *Context, handle raw.Mem) (*Buffer[T], error) {
	o, err := adoptMemory[T](c, bufferObject, handle, func(o *object, typ raw.MemObjectType) error {
		if typ != raw.MEM_OBJECT_BUFFER {
			return errors.New("the handle is not a buffer")
		}
		return o.checkCast(o.elem)
	})
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{o: o}, nil
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.object().len() }

// Context returns the buffer's context.
func (b *Buffer[T]) Context() *Context { return b.object().context() }

// Slice returns a view of the elements from lo up to hi, which shares the buffer's memory. A view can
// start anywhere, but a kernel takes it only if it starts at a multiple of the device's MemBaseAddrAlign,
// which is in bits. For others, pass [Buffer.Base] and [Buffer.Offset].
func (b *Buffer[T]) Slice(lo, hi int) (*Buffer[T], error) {
	const op = "slice buffer"
	o := b.object()
	if err := o.checkOpen(bufferObject); err != nil {
		return nil, fail(op, err)
	}
	if lo < 0 || hi < lo || hi > o.len() {
		return nil, fail(op, fmt.Errorf("[%d:%d] is out of range for %d elements", lo, hi, o.len()))
	}
	return &Buffer[T]{o: o.view(o.elem, o.elements(lo, hi))}, nil
}

// elements returns where some of a buffer's elements lie in its memory.
func (o *object) elements(lo, hi int) box.Part {
	return box.Part{At: box.Size{o.part.At[0] + lo*o.elem.Size}, Size: box.Size{(hi - lo) * o.elem.Size, 1, 1}}
}

// Base returns a view of the whole buffer that b is a view of, or is. It is closed if b is.
func (b *Buffer[T]) Base() *Buffer[T] {
	o := b.object()
	if o.isClosed() {
		return b
	}
	return &Buffer[T]{o: o.view(o.elem, box.Part{Size: box.Size{o.mem.size - o.mem.size%o.elem.Size, 1, 1}})}
}

// Offset returns the index of b's first element in its Base.
func (b *Buffer[T]) Offset() int {
	if o := b.object(); o != nil {
		return o.part.At[0] / o.elem.Size
	}
	return 0
}

// Overlaps reports whether b and other, a buffer of any element type, have memory in common.
func (b *Buffer[T]) Overlaps(other AnyBuffer) bool {
	x, y := b.object(), objectOf(other)
	return x != nil && y != nil && x.mem == y.mem &&
		max(x.part.At[0], y.part.At[0]) < min(x.part.At[0]+x.part.Size[0], y.part.At[0]+y.part.Size[0])
}

// Cast returns a view of b's bytes as elements of type U. The view must start and end at whole elements.
func Cast[U, T any](b *Buffer[T]) (*Buffer[U], error) {
	const op = "cast buffer"
	o := b.object()
	elem, err := elementType[U]()
	if err = cmp.Or(o.checkOpen(bufferObject), err); err == nil {
		err = o.checkCast(elem)
	}
	if err != nil {
		return nil, fail(op, err)
	}
	return &Buffer[U]{o: o.view(elem, o.part)}, nil
}

func (o *object) checkCast(elem *ctype.Go) error {
	if at, size := o.part.At[0], o.part.Size[0]; at%elem.Size != 0 || size%elem.Size != 0 {
		return fmt.Errorf("%d bytes at offset %d are not whole elements of %s, which has %d", size, at, elem.Name, elem.Size)
	}
	return o.mem.checkAligned(elem.GoAlign, elem.Name)
}

// Read copies the buffer to dst, which must be as long, after the queue's earlier commands.
// If ctx ends first, dst may be partly written.
func (b *Buffer[T]) Read(ctx context.Context, q *Queue, dst []T) error {
	return b.object().whole(bufferObject, toHost, bytesOf(dst)).run(ctx, q)
}

// Write copies src, which must be as long as the buffer, to it after the queue's earlier commands.
// If ctx ends first, the buffer may be partly written.
func (b *Buffer[T]) Write(ctx context.Context, q *Queue, src []T) error {
	return b.object().whole(bufferObject, toDevice, bytesOf(src)).run(ctx, q)
}

// ReadAsync enqueues a Read. dst must be left alone until the event has ended.
func (b *Buffer[T]) ReadAsync(q *Queue, dst []T, after ...*Event) (*Event, error) {
	return b.object().whole(bufferObject, toHost, bytesOf(dst)).start(q, after)
}

// WriteAsync enqueues a Write. src must not change until the event has ended.
func (b *Buffer[T]) WriteAsync(q *Queue, src []T, after ...*Event) (*Event, error) {
	return b.object().whole(bufferObject, toDevice, bytesOf(src)).start(q, after)
}

// Get reads one element, after the queue's earlier commands.
func (b *Buffer[T]) Get(ctx context.Context, q *Queue, i int) (value T, err error) {
	o := b.object()
	if err = o.checkOpen(bufferObject); err == nil && (i < 0 || i >= o.len()) {
		err = fmt.Errorf("index %d is out of range for %d elements", i, o.len())
	}
	if err != nil {
		return value, fail("read buffer", err)
	}
	one := make([]T, 1)
	if err := o.view(o.elem, o.elements(i, i+1)).whole(bufferObject, toHost, bytesOf(one)).run(ctx, q); err != nil {
		return value, err
	}
	return one[0], nil
}

// OnRelease runs f once, on a goroutine of its own, when the buffer's memory has been closed and the
// driver is done with it.
func (b *Buffer[T]) OnRelease(f func()) error { return b.object().onRelease(bufferObject, f) }

// Raw returns a handle that is valid until b is closed or collected: a sub-buffer for a view, and 0 if
// b is empty. It waits for the zeroing of a new buffer.
func (b *Buffer[T]) Raw() (raw.Mem, error) { return b.object().raw(bufferObject) }

// Close frees the buffer once the commands that use it have ended, and closes its views. It never
// waits. Closing a view closes that view alone.
func (b *Buffer[T]) Close() error { return b.object().close() }

// Closed reports whether b, the buffer that it is a view of, or its context has been closed.
func (b *Buffer[T]) Closed() bool { return b.object().isClosed() }

func (b *Buffer[T]) String() string {
	o := b.object()
	if o == nil {
		return "nil buffer"
	}
	what := fmt.Sprintf("buffer of %d %s", o.len(), o.elem.Name)
	if o.root != nil {
		what = fmt.Sprintf("view of %d %s at %d", o.len(), o.elem.Name, b.Offset())
	}
	return describe(what, o.isClosed())
}
