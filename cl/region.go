package cl

import (
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
)

// A region is a box of bytes in a buffer or an image. Its methods make the driver's commands for it.
type region struct {
	mem  *memory
	size box.Size
	unit int // rows may be cut at multiples of this

	offset int // in a buffer
	pitch  box.Pitch

	image *imageLayout
	at    box.Size
}

func (o *object) region() region {
	if o.kind == imageObject {
		return region{mem: o.mem, size: o.part.Size, unit: o.image.pixel, image: o.image, at: o.part.At}
	}
	return region{mem: o.mem, size: o.part.Size, unit: 1, offset: o.part.At[0], pitch: o.part.Size.Tight()}
}

func (r *region) part(p box.Part) region {
	part := *r
	part.size, part.offset, part.at = p.Size, r.offset+r.pitch.Offset(p.At), p.Within(box.Part{At: r.at}).At
	return part
}

// isLinear reports whether the region is one run of bytes in a buffer.
func (r *region) isLinear() bool { return r.image == nil && r.pitch.Span(r.size) == r.size.Bytes() }

// conflicts reports whether drivers may refuse a copy between two regions. Within one object they take
// only runs of bytes that lie apart for sure: their tests for overlapping boxes are too strict.
func (r *region) conflicts(other *region) bool {
	n := r.size.Bytes()
	return r.mem == other.mem && (!r.isLinear() || !other.isLinear() || r.offset < other.offset+n && other.offset < r.offset+n)
}

// coordinates returns the region's origin and extent as the driver takes them.
func (r *region) coordinates() (origin, extent *uintptr) {
	at := r.at
	if r.image == nil {
		rest := r.offset % r.pitch[1]
		at = box.Size{rest % r.pitch[0], rest / r.pitch[0], r.offset / r.pitch[1]}
	}
	c := &[6]uintptr{uintptr(at[0] / r.unit), uintptr(at[1]), uintptr(at[2]), uintptr(r.size[0] / r.unit), uintptr(r.size[1]), uintptr(r.size[2])}
	return &c[0], &c[3]
}

type direction bool

const (
	toDevice direction = false
	toHost   direction = true
)

var zeroOrigin [3]uintptr

// transfer gives the driver a read or a write of the region.
func (r *region) transfer(dir direction, blocking raw.Bool, host []byte, pitch box.Pitch, q raw.CommandQueue, after waitList, out *raw.Event) error {
	mem, p, n, list := r.mem.handle, startOf(host), after.len(), first(after)
	if bytes := r.size.Bytes(); r.isLinear() && pitch.Span(r.size) == bytes {
		return either(dir, raw.EnqueueReadBuffer, raw.EnqueueWriteBuffer)(q, mem, blocking, uintptr(r.offset), uintptr(bytes), p, n, list, out)
	}
	origin, extent := r.coordinates()
	if r.image != nil {
		row, slice := r.image.driverPitch(pitch)
		return either(dir, raw.EnqueueReadImage, raw.EnqueueWriteImage)(q, mem, blocking, origin, extent, row, slice, p, n, list, out)
	}
	return either(dir, raw.EnqueueReadBufferRect, raw.EnqueueWriteBufferRect)(q, mem, blocking, origin, &zeroOrigin[0], extent,
		uintptr(r.pitch[0]), uintptr(r.pitch[1]), uintptr(pitch[0]), uintptr(pitch[1]), p, n, list, out)
}

// transferStep is a transfer that does not block.
func (r region) transferStep(dir direction, host []byte, pitch box.Pitch) step {
	return func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		return r.transfer(dir, raw.FALSE, host, pitch, q, after, out)
	}
}

func either[T any](dir direction, read, write T) T {
	if dir == toHost {
		return read
	}
	return write
}

// copyStep copies between regions that do not overlap. Between a buffer and an image, the buffer's
// region is linear; otherwise their sizes are equal, or both are linear.
func copyStep(dst, src region) step {
	return func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		to, from, n, list := dst.mem.handle, src.mem.handle, after.len(), first(after)
		if dst.isLinear() && src.isLinear() {
			return raw.EnqueueCopyBuffer(q, from, to, uintptr(src.offset), uintptr(dst.offset), uintptr(src.size.Bytes()), n, list, out)
		}
		dstOrigin, dstExtent := dst.coordinates()
		srcOrigin, srcExtent := src.coordinates()
		switch {
		case dst.image != nil && src.image != nil:
			return raw.EnqueueCopyImage(q, from, to, srcOrigin, dstOrigin, srcExtent, n, list, out)
		case dst.image != nil:
			return raw.EnqueueCopyBufferToImage(q, from, to, uintptr(src.offset), dstOrigin, dstExtent, n, list, out)
		case src.image != nil:
			return raw.EnqueueCopyImageToBuffer(q, from, to, srcOrigin, srcExtent, uintptr(dst.offset), n, list, out)
		}
		return raw.EnqueueCopyBufferRect(q, from, to, srcOrigin, dstOrigin, srcExtent,
			uintptr(src.pitch[0]), uintptr(src.pitch[1]), uintptr(dst.pitch[0]), uintptr(dst.pitch[1]), n, list, out)
	}
}

// A mapping is host memory that stands for a region.
type mapping struct {
	bytes []byte
	pitch box.Pitch
}

func (r *region) mapStep(flags raw.MapFlags, m *mapping) step {
	return func(q raw.CommandQueue, after waitList, out *raw.Event) (err error) {
		var p pointer
		if m.pitch = r.pitch; r.image == nil {
			p, err = raw.EnqueueMapBuffer(q, r.mem.handle, raw.FALSE, flags, uintptr(r.offset), uintptr(r.pitch.Span(r.size)), after.len(), first(after), out)
		} else {
			var row, slice uintptr
			origin, extent := r.coordinates()
			p, err = raw.EnqueueMapImage(q, r.mem.handle, raw.FALSE, flags, origin, extent, &row, &slice, after.len(), first(after), out)
			m.pitch = r.image.pitchOf(row, slice, r.size)
		}
		if err == nil {
			m.bytes = driverBytes(p, m.pitch.Span(r.size))
		}
		return err
	}
}

func (r *region) unmapStep(m *mapping) step {
	return func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		return raw.EnqueueUnmapMemObject(q, r.mem.handle, startOf(m.bytes), after.len(), first(after), out)
	}
}
