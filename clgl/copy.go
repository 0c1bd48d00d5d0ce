package clgl

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/gl"
)

// A twin is the OpenCL side of a copied object, without its element type.
type twin interface {
	read(ctx context.Context, q *cl.Queue, dst []byte) error
	write(ctx context.Context, q *cl.Queue, src []byte) error
}

// A mappedTwin can also lend its own memory.
type mappedTwin interface {
	mapped(ctx context.Context, q *cl.Queue, mode cl.MapMode, f func([]byte, box.Pitch) error) error
}

func newBuffer[T any](c *cl.Context, o *object) (*cl.Buffer[T], error) {
	size := max(1, sizeOf[T]()) // cl refuses a type of no size
	if o.Size[0]%size != 0 {
		return nil, fmt.Errorf("its %d bytes are not whole elements of %d", o.Size[0], size)
	}
	return cl.NewBuffer[T](c, o.Size[0]/size, o.access)
}

func newImage[T any](c *cl.Context, o *object) (*cl.Image[T], error) {
	kind, dimensions := o.Image()
	format := cl.ImageFormat{Order: cl.ChannelOrder(o.CL.ImageChannelOrder), Type: cl.ChannelType(o.CL.ImageChannelDataType)}
	return cl.NewImage[T](c, cl.ImageKind(kind), cl.Rect(o.Size[:dimensions]...), format, o.access)
}

// fetch copies an object from OpenGL to its twin.
func (it item) fetch(ctx context.Context, g *gl.Context, q *cl.Queue) error {
	if m, ok := it.inHostMemory(q); ok {
		return m.mapped(ctx, q, cl.MapOverwrite, func(b []byte, pitch box.Pitch) error { return g.Read(&it.Object, b, pitch) })
	}
	return g.Download(&it.Object, func(b []byte) error { return it.twin.write(ctx, q, b) })
}

// store copies a twin to its object in OpenGL.
func (it item) store(ctx context.Context, g *gl.Context, q *cl.Queue) error {
	if m, ok := it.inHostMemory(q); ok {
		return m.mapped(ctx, q, cl.MapRead, func(b []byte, pitch box.Pitch) error { return g.Write(&it.Object, b, pitch) })
	}
	return g.Upload(&it.Object, func(b []byte) error { return it.twin.read(ctx, q, b) })
}

// inHostMemory reports whether OpenGL can reach the twin's pixels where they are, which saves a copy.
func (it item) inHostMemory(q *cl.Queue) (mappedTwin, bool) {
	m, ok := it.twin.(mappedTwin)
	return m, ok && q.Device().Type() == cl.CPU
}

type elements[T any] interface {
	Read(ctx context.Context, q *cl.Queue, dst []T) error
	Write(ctx context.Context, q *cl.Queue, src []T) error
}

type typedTwin[T any] struct{ elements[T] }

func bufferTwin[T any](b *cl.Buffer[T]) twin { return typedTwin[T]{b} }

func (t typedTwin[T]) read(ctx context.Context, q *cl.Queue, dst []byte) error {
	return t.Read(ctx, q, recast[T](dst))
}

func (t typedTwin[T]) write(ctx context.Context, q *cl.Queue, src []byte) error {
	return t.Write(ctx, q, recast[T](src))
}

type typedImage[T any] struct {
	typedTwin[T]
	image *cl.Image[T]
}

func imageTwin[T any](m *cl.Image[T]) twin { return typedImage[T]{typedTwin[T]{m}, m} }

func (t typedImage[T]) mapped(ctx context.Context, q *cl.Queue, mode cl.MapMode, f func([]byte, box.Pitch) error) error {
	return t.image.Map(ctx, q, mode, func(pixels []T, row, plane int) error {
		return f(recast[byte](pixels), box.Pitch{row * sizeOf[T](), plane * sizeOf[T]()})
	})
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// recast returns a mapping, which is aligned for any element, as elements of another type.
func recast[U, T any](s []T) []U {
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]()/sizeOf[U]())
}
