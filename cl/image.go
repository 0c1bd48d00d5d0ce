package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/query"
)

// An Image is an OpenCL image, or a region of one. It is safe for concurrent use.
//
// T is what the host sees it as: the type of a channel, a vector or struct that is a whole pixel, or
// byte. Slices hold its pixels row by row, with no gaps.
type Image[T any] struct {
	_ [0]*Image[T]
	o *object
}

func (m *Image[T]) object() *object { return orZero(m).o }

func (m *Image[T]) layout() *imageLayout { return orZero(orZero(m.object()).image) }

// NewImage makes an image, all zero, whose size has as many dimensions as its kind.
func NewImage[T any](c *Context, kind ImageKind, size Box, format ImageFormat, opts ...MemOption) (*Image[T], error) {
	const op = "create image"
	switch dims := len(imageKinds[kind].sizes); {
	case size.check() != nil:
		return nil, fail(op, size.check())
	case kind == Image1DBuffer:
		return nil, fail(op, errors.New("an image1d_buffer_t is made by ImageOver"))
	case dims > 0 && (size.dims != dims || size.at != box.Size{} || size.pitch != box.Pitch{}):
		return nil, fail(op, fmt.Errorf("an %v needs a Rect of %d sizes, with no origin or pitch", kind, dims))
	}
	return newImage[T](c, op, imageLayout{kind: kind, format: format, size: size.size}, union(opts), nil, box.Pitch{})
}

func newImage[T any](c *Context, op string, l imageLayout, options MemOption, data []byte, pitch box.Pitch) (*Image[T], error) {
	o, err := makeImage[T](c, &l, options, nil, func() (*memory, error) { return c.core.newImageMemory(&l, options, data, pitch) })
	if err != nil {
		return nil, fail(op, err)
	}
	return &Image[T]{o: o}, nil
}

// makeImage checks a new image, and wraps the memory that create returns, as a child of parent if
// that is not nil.
func makeImage[T any](c *Context, l *imageLayout, options MemOption, parent *memory, create func() (*memory, error)) (*object, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	defer c.leave()
	l.param, l.pixel = imageKinds[l.kind].param, l.format.pixelSize()
	elem, err := elementType[T]()
	if err = cmp.Or(err, c.core.checkLayout(l, options)); err != nil {
		return nil, err
	}
	var m *memory
	if l.size.Bytes() == 0 {
		m = c.core.newMemory(0, 0, 0, options)
	} else if m, err = create(); err != nil {
		return nil, err
	}
	if err := l.format.checkElement(elem, l.pixel); err != nil {
		m.close()
		return nil, err
	}
	owner := &c.core.resource
	if parent != nil {
		owner = &parent.resource
	}
	o, err := c.newObject(imageObject, m, elem, owner)
	if err == nil {
		o.image, o.part.Size = l, l.bytes()
	}
	return o, err
}

func (c *core) newImageMemory(l *imageLayout, options MemOption, data []byte, pitch box.Pitch) (*memory, error) {
	size := l.bytes()
	byTransfer, atCreation := data != nil && c.uploadsByTransfer(size.Bytes(), options), data
	if byTransfer {
		atCreation = nil
	}
	if data != nil {
		defer c.traceUpload("write image", size.Bytes())()
	}
	m, err := c.newOrSpare(size.Bytes(), options, spareShape{kind: l.kind, format: l.format, pixels: l.size}, atCreation != nil,
		func() (raw.Mem, error) { return l.create(c, options.flags(), 0, atCreation, pitch) })
	if err == nil {
		err = l.measure(m)
	}
	if err != nil {
		return nil, err
	}
	all := region{mem: m, size: l.bytes(), unit: l.pixel, image: l}
	switch {
	case byTransfer:
		return m, all.upload(data, pitch)
	case data == nil && options&Uninitialized == 0:
		m.zeroWith(all.fillImageStep([4]uint32{}))
	}
	return m, nil
}

// measure corrects the size of a pixel, and so of the memory, from the new image itself. If it fails it
// closes the memory.
func (l *imageLayout) measure(m *memory) (err error) {
	l.pixel, err = query.Value[int](query.Of(raw.GetImageInfo, m.handle, raw.IMAGE_ELEMENT_SIZE))
	if m.size = l.bytes().Bytes(); err != nil {
		m.close()
	}
	return err
}

// Like makes an image, all zero, of m's kind, size and format, and with its meaning of alpha.
func (m *Image[T]) Like(opts ...MemOption) (*Image[T], error) {
	const op = "create image"
	if err := m.object().checkOpen(imageObject); err != nil {
		return nil, fail(op, err)
	}
	l := *m.layout()
	if l.size[0], l.size[1], l.size[2] = m.Size(); l.kind == Image1DBuffer {
		l.kind = Image1D
	}
	return newImage[T](m.o.c, op, l, union(opts), nil, box.Pitch{})
}

// ImageOver makes an image1d_buffer_t whose pixels are the buffer's memory. Closing the buffer closes it.
func ImageOver[T any](b *Buffer[T], format ImageFormat) (*Image[T], error) {
	const op = "create image over buffer"
	buffer := b.object()
	if err := buffer.acquire(bufferObject, nil); err != nil {
		return nil, fail(op, err)
	}
	defer buffer.mem.release()
	size, pixel, options := buffer.part.Size[0], format.pixelSize(), buffer.mem.options&(kernelAccess|hostAccess)
	if size%pixel != 0 {
		return nil, fail(op, fmt.Errorf("%d bytes are not whole pixels of the format %v", size, format))
	}
	if err := buffer.mem.checkAligned(pixel&-pixel, "a pixel of "+format.String()); err != nil {
		return nil, fail(op, err)
	}
	l := &imageLayout{kind: Image1DBuffer, format: format, size: box.Size{size / pixel, 1, 1}}
	o, err := makeImage[T](buffer.c, l, options, buffer.mem, func() (*memory, error) {
		over, err := buffer.handle(bufferObject)
		if err = cmp.Or(buffer.mem.checkAlias("copy it to an image"), err); err != nil {
			return nil, err
		}
		handle, err := l.create(buffer.mem.core, options.flags(), over, nil, box.Pitch{})
		if err != nil {
			return nil, err
		}
		m := buffer.mem.core.newMemory(handle, size, 0, options)
		return m, l.measure(m)
	})
	if err != nil {
		return nil, fail(op, err)
	}
	o.over = buffer
	return &Image[T]{o: o}, nil
}

// AdoptImage wraps an image of the context that another library made.
func AdoptImage[T any](c *Context, handle raw.Mem) (*Image[T], error) {
	o, err := adoptMemory[T](c, imageObject, handle, func(o *object, typ raw.MemObjectType) (err error) {
		if o.image, err = layoutOf(handle, ImageKind(typ)); err != nil {
			return err
		}
		o.resize(o.image.bytes())
		return o.image.format.checkElement(o.elem, o.image.pixel)
	})
	if err != nil {
		return nil, err
	}
	return &Image[T]{o: o}, nil
}

// Kind returns the image's kind.
func (m *Image[T]) Kind() ImageKind { return m.layout().kind }

// Format returns the image's format.
func (m *Image[T]) Format() ImageFormat { return m.layout().format }

// Size returns the size in pixels, with 1 for a dimension that the image lacks.
func (m *Image[T]) Size() (width, height, depth int) {
	size := orZero(m.object()).part.Size
	return size[0] / max(1, m.layout().pixel), size[1], size[2]
}

// PixelSize returns the bytes of a pixel.
func (m *Image[T]) PixelSize() int { return m.layout().pixel }

// Len returns the length of a slice that holds the image.
func (m *Image[T]) Len() int { return m.object().len() }

// Context returns the image's context.
func (m *Image[T]) Context() *Context { return m.object().context() }

// Region returns a view of a box of pixels. It can do all that an image can, except be a kernel's argument.
func (m *Image[T]) Region(b Box) (*Image[T], error) {
	const op = "take region of image"
	o := m.object()
	if err := cmp.Or(o.checkOpen(imageObject), b.check()); err != nil {
		return nil, fail(op, err)
	}
	width, height, depth := m.Size()
	part := box.Part{At: o.part.At}
	for d, n := range [...]int{width, height, depth} {
		if b.at[d] > n || b.size[d] > n-b.at[d] || b.pitch != (box.Pitch{}) {
			return nil, fail(op, fmt.Errorf("the %v has a pitch, or is not within %d×%d×%d pixels", b, width, height, depth))
		}
		scale := [...]int{o.image.pixel, 1, 1}[d]
		part.At[d], part.Size[d] = part.At[d]+b.at[d]*scale, b.size[d]*scale
	}
	return &Image[T]{o: o.view(o.elem, part)}, nil
}

// Read is like [Buffer.Read]. dst must have Len elements.
func (m *Image[T]) Read(ctx context.Context, q *Queue, dst []T) error {
	return m.object().whole(imageObject, toHost, bytesOf(dst)).run(ctx, q)
}

// Write is like [Buffer.Write]. src must have Len elements.
func (m *Image[T]) Write(ctx context.Context, q *Queue, src []T) error {
	return m.object().whole(imageObject, toDevice, bytesOf(src)).run(ctx, q)
}

// ReadAsync is like [Buffer.ReadAsync].
func (m *Image[T]) ReadAsync(q *Queue, dst []T, after ...*Event) (*Event, error) {
	return m.object().whole(imageObject, toHost, bytesOf(dst)).start(q, after)
}

// WriteAsync is like [Buffer.WriteAsync].
func (m *Image[T]) WriteAsync(q *Queue, src []T, after ...*Event) (*Event, error) {
	return m.object().whole(imageObject, toDevice, bytesOf(src)).start(q, after)
}

// Map is like [Buffer.Map]. Row y of plane z starts at element y*rowPitch + z*planePitch.
func (m *Image[T]) Map(ctx context.Context, q *Queue, mode MapMode, f func(elements []T, rowPitch, planePitch int) error) error {
	return m.object().scopedMap(ctx, imageObject, q, mode, f == nil, func(mapped mapping) error {
		size := m.o.elem.Size
		if mapped.pitch[0]%size != 0 || mapped.pitch[1]%size != 0 {
			return fail("map image", fmt.Errorf("%w: the driver's rows are not whole elements: map it as bytes", ErrUnsupported))
		}
		return f(sliceOf[T](mapped.bytes), mapped.pitch[0]/size, mapped.pitch[1]/size)
	})
}

// Fill enqueues setting every pixel to a colour, given as red, green, blue and alpha the way that a
// kernel would write them. For an integer format each must be a value of the channel's type.
func (m *Image[T]) Fill(q *Queue, color [4]float64, after ...*Event) (*Event, error) {
	o := m.object()
	return q.command("fill image", after, func(c *command, use func(*object, objectKind) error) error {
		if err := use(o, imageObject); err != nil {
			return err
		}
		if o.image.kind == Image1DBuffer && o.mem.core.quirks.NoBufferImageCommands {
			return unsupported(q.Device(), "way to fill an image over a buffer: fill the buffer")
		}
		var words [4]uint32
		for i, v := range color {
			words[i] = math.Float32bits(float32(v))
			if channel := channelTypes[o.image.format.Type]; channel.integer {
				if _, fits := ctype.FromInt(int64(v), channel.stored); !fits || float64(int64(v)) != v {
					return fmt.Errorf("%v is not a value of a channel of the format %v", v, o.image.format)
				}
				words[i] = uint32(int64(v))
			}
		}
		if r := o.region(); o.len() > 0 {
			c.bytes, c.run = r.size.Bytes(), r.fillImageStep(words)
		}
		return nil
	})
}

func (r *region) fillImageStep(color [4]uint32) step {
	mem := r.mem.handle
	origin, extent := r.coordinates()
	return func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		return raw.EnqueueFillImage(q, mem, pointerTo(&color), origin, extent, after.len(), first(after), out)
	}
}

// CopyFrom enqueues a copy of src, which has the same size and format. They may overlap.
func (m *Image[T]) CopyFrom(q *Queue, src *Image[T], after ...*Event) (*Event, error) {
	return q.copy(m.object(), imageObject, src.object(), imageObject, after, func(to, from *object) (d, s region, err error) {
		if to.image.format != from.image.format || to.part.Size != from.part.Size {
			err = fmt.Errorf("the source is an %v and the destination an %v", src, m)
		}
		return to.region(), from.region(), err
	})
}

// CopyFromBuffer enqueues a copy of src, which has Len elements.
func (m *Image[T]) CopyFromBuffer(q *Queue, src *Buffer[T], after ...*Event) (*Event, error) {
	return q.copy(m.object(), imageObject, src.object(), bufferObject, after, sameLength)
}

// CopyToBuffer enqueues a copy to dst, which has Len elements.
func (m *Image[T]) CopyToBuffer(q *Queue, dst *Buffer[T], after ...*Event) (*Event, error) {
	return q.copy(dst.object(), bufferObject, m.object(), imageObject, after, sameLength)
}

// Migrate is like [Buffer.Migrate].
func (m *Image[T]) Migrate(q *Queue, to Destination, after ...*Event) (*Event, error) {
	return q.migrate(m.object(), imageObject, to, after)
}

// OnRelease is like [Buffer.OnRelease].
func (m *Image[T]) OnRelease(f func()) error { return m.object().onRelease(imageObject, f) }

// Raw is like [Buffer.Raw]. A region has no handle.
func (m *Image[T]) Raw() (raw.Mem, error) { return m.object().raw(imageObject) }

// Close is like [Buffer.Close].
func (m *Image[T]) Close() error { return m.object().close() }

// Closed reports whether m, the image that it is a region of, or its context has been closed.
func (m *Image[T]) Closed() bool { return m.object().isClosed() }

func (m *Image[T]) String() string {
	if m.object() == nil {
		return "nil image"
	}
	width, height, depth := m.Size()
	size := []int{width, height, depth}[:len(imageKinds[m.Kind()].sizes)]
	return describe(fmt.Sprintf("%v of %v %v pixels", m.Kind(), size, m.Format()), m.Closed())
}
