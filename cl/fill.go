package cl

import (
	"bytes"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/quirks"
)

// Fill enqueues setting every element to value.
func (b *Buffer[T]) Fill(q *Queue, value T, after ...*Event) (*Event, error) {
	o := b.object()
	return q.command("fill buffer", after, func(c *command, use func(*object, objectKind) error) error {
		if err := use(o, bufferObject); err != nil || o.len() == 0 {
			return err
		}
		r, pattern := o.region(), shortestPeriod(bytesOf([]T{value}))
		c.bytes = r.size[0]
		if n := len(pattern); n <= maxPattern && n&(n-1) == 0 {
			c.run = fillStep(r.mem.handle, r.offset, c.bytes, pattern)
			return nil
		}
		return c.fillByCopies(q.rec, r, pattern)
	})
}

// maxPattern is the size of the longest pattern that drivers fill with. It must also be a power of two.
const maxPattern = 128

var zeroPattern [1]byte

// shortestPeriod returns the start of b, if that is a power of two long and b only repeats it.
func shortestPeriod(b []byte) []byte {
	for n := 1; n < len(b) && len(b)%n == 0; n *= 2 {
		if bytes.Equal(b[n:], b[:len(b)-n]) {
			return b[:n]
		}
	}
	return b
}

func fillStep(mem raw.Mem, offset, size int, pattern []byte) step {
	if size > quirks.MaxFill {
		var steps []step
		for at := 0; at < size; at += quirks.MaxFill {
			steps = append(steps, fillStep(mem, offset+at, min(quirks.MaxFill, size-at), pattern))
		}
		return sequence(false, steps...)
	}
	return func(q raw.CommandQueue, after waitList, out *raw.Event) error {
		// Some drivers store one pattern at a time, so a byte is widened to a word where that fits.
		wide := pattern
		for len(wide) < 4 && (offset|size)%(2*len(wide)) == 0 {
			wide = bytes.Repeat(wide, 2)
		}
		return raw.EnqueueFillBuffer(q, mem, startOf(wide), uintptr(len(wide)), uintptr(offset), uintptr(size), after.len(), first(after), out)
	}
}

// fillByCopies writes a run of the pattern, and doubles it until the region is full.
func (c *command) fillByCopies(q *queue, r region, pattern []byte) error {
	const seedSize = 64 << 10
	seed := bytes.Repeat(pattern, max(1, min(seedSize, r.size[0])/len(pattern)))
	piece := func(at, n int) region { return r.part(box.Part{At: box.Size{at}, Size: box.Size{n, 1, 1}}) }
	temp, err := c.temporary(r.mem.core, box.Size{len(seed), 1, 1}, seed)
	steps := []step{copyStep(piece(0, len(seed)), temp)}
	for done := len(seed); done < r.size[0]; done *= 2 {
		n := min(done, r.size[0]-done)
		steps = append(steps, copyStep(piece(done, n), piece(0, n)))
	}
	c.run = sequence(q.inOrder(), steps...)
	return err
}
