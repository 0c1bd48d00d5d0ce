package cl

import (
	"cmp"
	"context"
	"fmt"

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

func (q *Queue) copy(dst *object, dstKind objectKind, src *object, srcKind objectKind, after []*Event,
	regions func(dst, src *object) (d, s region, err error),
) (*Event, error) {
	return q.command("copy "+srcKind.String(), after, func(c *command, use func(*object, objectKind) error) error {
		if err := cmp.Or(use(dst, dstKind), use(src, srcKind)); err != nil {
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
			if cmp.Or(s.mem.options.checkHost(true, false), d.mem.options.checkHost(false, true)) != nil {
				return unsupported(device, "such copy but through the host, which the memory's options forbid")
			}
			c.host = func() error { return copyThroughHost(d, s, device) }
		case conflict:
			var temp region
			temp, err = c.temporary(d.mem.core, d.size, nil)
			c.run = sequence(q.rec.inOrder(), copyStep(temp, s), copyStep(d, temp))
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
