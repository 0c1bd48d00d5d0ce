package cl

import (
	"bytes"
	"context"
	"fmt"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
)

// CopyFrom enqueues a copy of src, which must be as long as b. As with Go's copy, they may overlap.
func (b *Buffer[T]) CopyFrom(q *Queue, src *Buffer[T], after ...*Event) (*Event, error) {
	return q.copy(b.object(), bufferObject, src.object(), bufferObject, after, sameLength)
}

func sameLength(dst, src *object) (d, s region, err error) {
	if dst.len() != src.len() {
		err = fmt.Errorf("the source has %d elements and the destination has %d", src.len(), dst.len())
	}
	return dst.region(), src.region(), err
}

// command starts a command on objects, which build passes to use. It is a marker unless build gives it
// a step.
func (q *Queue) command(name string, after []*Event, build func(c *command, use func(*object, objectKind) error) error) (*Event, error) {
	if err := q.enter(); err != nil {
		return nil, fail(name, err)
	}
	defer q.leave()
	c := &command{name: name, run: markerStep}
	err := build(c, func(o *object, kind objectKind) error {
		err := o.acquire(kind, q.rec.core)
		if err == nil {
			c.use(o.mem)
		}
		return err
	})
	if err != nil {
		c.discard()
		return nil, fail(name, err)
	}
	return q.submit(c, after, true)
}

func (q *Queue) copy(dst *object, dstKind objectKind, src *object, srcKind objectKind, after []*Event,
	regions func(dst, src *object) (d, s region, err error),
) (*Event, error) {
	return q.command("copy "+srcKind.String(), after, func(c *command, use func(*object, objectKind) error) error {
		if err := firstError(use(dst, dstKind), use(src, srcKind)); err != nil {
			return err
		}
		d, s, err := regions(dst, src)
		if c.bytes = d.size.Bytes(); err != nil || c.bytes == 0 {
			return err
		}
		conflict := d.conflicts(&s) || d.mem != s.mem && dst.storage() == src.storage()
		involves := func(kind ImageKind) bool { return orZero(d.image).kind == kind || orZero(s.image).kind == kind }
		switch quirks := &d.mem.core.quirks; {
		case quirks.No1DArrayCopies && involves(Image1DArray) && (conflict || dstKind != srcKind),
			quirks.NoBufferImageCommands && involves(Image1DBuffer):
			device := q.rec.device
			if firstError(s.mem.options.checkHost(true, false), d.mem.options.checkHost(false, true)) != nil {
				return unsupported(device, "such copy but through the host, which the memory's options forbid")
			}
			c.host = func() error { return copyThroughHost(d, s, device) }
		case conflict:
			var temp region
			temp, err = c.temporary(d.mem.core, d.size, nil)
			c.run = sequence([]step{copyStep(temp, s), copyStep(d, temp)})
		default:
			c.run = copyStep(d, s)
		}
		return err
	})
}

func copyThroughHost(dst, src region, d *Device) error {
	host := make([]byte, src.size.Bytes())
	read := transfer{region: src, dir: toHost, host: host, hostPitch: src.size.Tight()}
	if err := read.copy(context.Background(), d); err != nil {
		return err
	}
	write := transfer{region: dst, dir: toDevice, host: host, hostPitch: dst.size.Tight()}
	return write.copy(context.Background(), d)
}

// temporary gives the command a buffer of its own, with the given contents or none.
func (c *command) temporary(core *core, size box.Size, data []byte) (region, error) {
	m, err := core.newCopy(size.Bytes(), 0, data)
	if err != nil {
		return region{}, err
	}
	if err := core.own(&m.resource); err != nil {
		return region{}, err
	}
	if !m.acquire() {
		return region{}, errClosed("context")
	}
	m.close()
	c.use(m)
	return region{mem: m, size: size, unit: 1, pitch: size.Tight()}, nil
}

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
		return c.fillByCopies(r, pattern)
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
func (c *command) fillByCopies(r region, pattern []byte) error {
	const seedSize = 16 << 10
	seed := bytes.Repeat(pattern, max(1, min(seedSize, r.size[0])/len(pattern)))
	piece := func(at, n int) region { return r.part(box.Part{At: box.Size{at}, Size: box.Size{n, 1, 1}}) }
	temp, err := c.temporary(r.mem.core, box.Size{len(seed), 1, 1}, seed)
	steps := []step{copyStep(piece(0, len(seed)), temp)}
	for done := len(seed); done < r.size[0]; done *= 2 {
		n := min(done, r.size[0]-done)
		steps = append(steps, copyStep(piece(done, n), piece(0, n)))
	}
	c.run = sequence(steps)
	return err
}

// A Destination is where [Buffer.Migrate] moves memory to.
type Destination uint64

const (
	// ToDevice is the queue's device.
	ToDevice Destination = 0
	// ToHost is the host's memory.
	ToHost Destination = raw.MIGRATE_MEM_OBJECT_HOST
)

// Migrate enqueues moving the buffer's memory, all of it for a view, ahead of its use. Without it the
// driver does so when a command needs it.
func (b *Buffer[T]) Migrate(q *Queue, to Destination, after ...*Event) (*Event, error) {
	return q.migrate(b.object(), bufferObject, to, after)
}

func (q *Queue) migrate(o *object, kind objectKind, to Destination, after []*Event) (*Event, error) {
	return q.command("migrate "+kind.String(), after, func(c *command, use func(*object, objectKind) error) error {
		if to != ToDevice && to != ToHost {
			return fmt.Errorf("unknown destination %#x", uint64(to))
		}
		if err := use(o, kind); err != nil || o.len() == 0 {
			return err
		}
		m := o.mem
		c.bytes, c.run = m.size, func(q raw.CommandQueue, after waitList, out *raw.Event) error {
			return raw.EnqueueMigrateMemObjects(q, 1, &m.handle, raw.MemMigrationFlags(to), after.len(), first(after), out)
		}
		return nil
	})
}
