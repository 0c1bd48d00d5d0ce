package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gocl/gocl/internal/box"
)

// A Box is a rectangle of one to three dimensions, within an image, or within a buffer or slice that
// is seen as rows and planes. It is a value, and counts elements or pixels.
type Box struct {
	dims     int
	size, at box.Size
	pitch    box.Pitch
	err      error
}

// Rect returns a box of the given width, height and depth, at the origin. Sizes that are left out are 1.
func Rect(sizes ...int) Box {
	b := Box{dims: len(sizes), size: box.Size{1, 1, 1}}
	b.set(b.size[:], sizes)
	return b
}

// At returns the box moved to x, y and z. Coordinates that are left out are 0.
func (b Box) At(origin ...int) Box {
	b.at = box.Size{}
	b.set(b.at[:], origin)
	return b
}

// Pitch returns the box within rows, and planes, that start the given numbers of elements apart.
// Without it they are as close as the box's own size allows. A plane is a whole number of rows.
func (b Box) Pitch(rowAndPlane ...int) Box {
	b.pitch = box.Pitch{}
	b.set(b.pitch[:], rowAndPlane)
	return b
}

func (b *Box) set(dst, values []int) {
	copy(dst, values)
	if len(values) > len(dst) {
		b.err = fmt.Errorf("a box takes at most %d values here, not %d", len(dst), len(values))
	}
	for _, v := range values {
		if v < 0 {
			b.err = fmt.Errorf("a box cannot have the negative value %d", v)
		}
	}
}

func (b Box) check() error {
	if b.dims == 0 {
		return errors.New("a box needs 1 to 3 sizes: make it with Rect")
	}
	return b.err
}

func (b Box) String() string {
	n := min(b.dims, len(b.size))
	return fmt.Sprintf("box %v at %v", b.size[:n], b.at)
}

// within places the box in an array of n elements, and returns it in bytes.
func (b Box) within(n, elemSize int) (offset int, size box.Size, pitch box.Pitch, err error) {
	if err := b.check(); err != nil {
		return 0, size, pitch, err
	}
	if b.size[0] == 0 || b.size[1] == 0 || b.size[2] == 0 {
		return 0, box.Size{}, pitch, nil
	}
	outside := func() error { return fmt.Errorf("the %v reaches past the %d elements that it is in", b, n) }
	if max(b.size[0], b.size[1], b.size[2], b.at[0], b.at[1], b.at[2]) > n {
		return 0, size, pitch, outside()
	}
	// A pitch that is never stepped over has no need to be given, or to be plausible.
	row, plane, ok := b.pitch[0], b.pitch[1], true
	rows, planes := b.at[1]+b.size[1], b.at[2]+b.size[2]
	if rows == 1 && planes == 1 {
		row = b.at[0] + b.size[0]
	} else if row == 0 {
		row = b.size[0]
	}
	if planes == 1 {
		plane, ok = box.Product(row, rows)
	} else if plane == 0 {
		plane, ok = box.Product(row, b.size[1])
	}
	switch {
	case !ok || row > n || planes > 1 && plane > n:
		return 0, size, pitch, outside()
	case b.at[0]+b.size[0] > row || plane%row != 0 || rows > plane/row:
		return 0, size, pitch, fmt.Errorf("the %v does not fit rows of %d and planes of %d elements: see Box.Pitch", b, row, plane)
	case planes-1 > n/plane || rows-1 > n/row:
		return 0, size, pitch, outside()
	}
	pitch = box.Pitch{row, plane}
	if offset = pitch.Offset(b.at); offset+pitch.Span(b.size) > n {
		return 0, size, pitch, outside()
	}
	return offset * elemSize, box.Size{b.size[0] * elemSize, b.size[1], b.size[2]}, box.Pitch{row * elemSize, plane * elemSize}, nil
}

// rect returns the region of a buffer that a box selects.
func (o *object) rect(b Box) (region, error) {
	offset, size, pitch, err := b.within(o.len(), o.elem.Size)
	return region{mem: o.mem, size: size, unit: 1, offset: o.part.At[0] + offset, pitch: pitch}, err
}

func checkSameSize(to, from Box) error {
	if to.size != from.size {
		return fmt.Errorf("the %v and the %v differ in size", to, from)
	}
	return nil
}

func (o *object) rectTransfer(dir direction, host []byte, hostBox, deviceBox Box) *transfer {
	t := &transfer{source: o, kind: bufferObject, dir: dir}
	if o == nil {
		return t
	}
	var regionErr error
	t.region, regionErr = o.rect(deviceBox)
	offset, _, pitch, err := hostBox.within(len(host)/o.elem.Size, o.elem.Size)
	t.host, t.hostPitch, t.invalid = host[offset:], pitch, cmp.Or(regionErr, err, checkSameSize(hostBox, deviceBox))
	return t
}

// ReadRect is like Read, and copies the box from of the buffer to the box to of dst.
func (b *Buffer[T]) ReadRect(ctx context.Context, q *Queue, dst []T, to, from Box) error {
	return b.object().rectTransfer(toHost, bytesOf(dst), to, from).run(ctx, q)
}

// WriteRect is like Write, and copies the box from of src to the box to of the buffer.
func (b *Buffer[T]) WriteRect(ctx context.Context, q *Queue, src []T, to, from Box) error {
	return b.object().rectTransfer(toDevice, bytesOf(src), from, to).run(ctx, q)
}

// ReadRectAsync enqueues a ReadRect. The box of dst must be left alone until the event has ended.
func (b *Buffer[T]) ReadRectAsync(q *Queue, dst []T, to, from Box, after ...*Event) (*Event, error) {
	return b.object().rectTransfer(toHost, bytesOf(dst), to, from).start(q, after)
}

// WriteRectAsync enqueues a WriteRect. The box of src must not change until the event has ended.
func (b *Buffer[T]) WriteRectAsync(q *Queue, src []T, to, from Box, after ...*Event) (*Event, error) {
	return b.object().rectTransfer(toDevice, bytesOf(src), from, to).start(q, after)
}

// CopyRect enqueues a copy of the box from of src to the box to of b. They may overlap.
func (b *Buffer[T]) CopyRect(q *Queue, src *Buffer[T], to, from Box, after ...*Event) (*Event, error) {
	return q.copy(b.object(), bufferObject, src.object(), bufferObject, after, func(dst, src *object) (region, region, error) {
		d, dstErr := dst.rect(to)
		s, srcErr := src.rect(from)
		return d, s, cmp.Or(dstErr, srcErr, checkSameSize(to, from))
	})
}
