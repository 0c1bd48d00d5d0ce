package cl

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/crew"
)

// A blocking transfer must be able to return at any moment, and leave its slice alone from then on. So
// the driver never has the slice while it waits for other work. There are four ways:
//
//   - bounce: a small transfer is queued from or to a slot of gocl's;
//   - mapped: a CPU's memory is mapped in the queue, and copied by Go;
//   - staged: after the earlier work, several cores move a large transfer through pinned blocks;
//   - direct: after the earlier work, the driver copies the slice itself, a chunk at a time.
const (
	directChunk = 64 << 20
	// idleBounceSize is the size up to which the extra copy of a bounce costs nothing worth saving.
	idleBounceSize = 64 << 10
	// parallelSize is the size from which copying a CPU's memory is worth more than one core.
	parallelSize  = 8 << 20
	parallelChunk = 512 << 10
	maxCopiers    = 8
)

// A transfer copies between a region and host memory.
type transfer struct {
	region
	dir       direction
	host      []byte
	hostPitch box.Pitch

	source  *object
	kind    objectKind
	invalid error // what is wrong with the arguments
}

// whole describes a transfer of all of the object, from or to a slice of that size.
func (o *object) whole(kind objectKind, dir direction, host []byte) *transfer {
	t := &transfer{source: o, kind: kind, dir: dir, host: host}
	if o != nil {
		t.region, t.hostPitch = o.region(), o.part.Size.Tight()
		if len(host) != t.size.Bytes() {
			t.invalid = fmt.Errorf("the slice has %d elements and the %v has %d", len(host)/o.elem.Size, kind, o.len())
		}
	}
	return t
}

func (t *transfer) name() string {
	if t.kind == imageObject {
		return either(t.dir, "read image", "write image")
	}
	return either(t.dir, "read buffer", "write buffer")
}

// enter checks the transfer, and starts a use of its queue and of its memory.
func (t *transfer) enter(q *Queue) error {
	if err := q.enter(); err != nil {
		return err
	}
	err := t.source.acquire(t.kind, q.rec.core)
	if err == nil {
		if err = cmp.Or(t.invalid, t.mem.options.checkHost(t.dir == toHost, t.dir == toDevice)); err != nil {
			t.mem.release()
		}
	}
	if err != nil {
		q.leave()
	}
	return err
}

// run does the transfer after the queue's earlier commands.
func (t *transfer) run(ctx context.Context, q *Queue) error {
	err := live(ctx)
	if err == nil {
		err = t.enter(q)
	}
	if err == nil {
		defer q.leave()
		defer t.mem.release()
		err = t.choose(ctx, q.rec)
	}
	return fail(t.name(), err)
}

func (t *transfer) choose(ctx context.Context, q *queue) error {
	bytes := t.size.Bytes()
	if bytes == 0 {
		return q.finish(ctx, nil)
	}
	if bytes <= bounceSize && (bytes <= idleBounceSize || !q.isIdle()) && q.takesBlockingCommand() {
		if slots := q.core.staging.bounces.take(make([]*slot, 0, 1), 1, q.device, false); len(slots) > 0 {
			return t.bounce(ctx, q, slots[0])
		}
	}
	if q.device.isHost() && t.prefersMapping(q) {
		return t.mapped(ctx, q)
	}
	if err := q.finish(ctx, t.mem); err != nil {
		return err
	}
	return t.traced(q, func() error { return t.copy(ctx, q.device) })
}

// takesBlockingCommand reports whether a command enqueued now is sure to follow all earlier ones, and
// not to keep its caller waiting.
func (q *queue) takesBlockingCommand() bool { return q.inOrder() && q.isClear() && !q.mayBlock() }

// prefersMapping reports whether a CPU's transfer is faster by mapping, or has to be done that way
// because the driver's threads, which would do the copying, may be busy.
func (t *transfer) prefersMapping(q *queue) bool {
	if t.image == nil && (t.dir == toHost && q.core.quirks.CopiesOnOneCore || t.size.Bytes() >= parallelSize) {
		return true
	}
	return q.core.isPlatformBusy(q)
}

func (t *transfer) traced(q *queue, f func() error) error {
	if q.track != nil {
		defer func(start time.Time) { q.track.Span(t.name(), start, time.Since(start), t.size.Bytes()) }(time.Now())
	}
	return f()
}

// exchange copies a part of the transfer between the user's slice and other host memory.
func (t *transfer) exchange(p box.Part, other []byte, pitch box.Pitch) {
	host := t.host[t.hostPitch.Offset(p.At):]
	if t.dir == toHost {
		box.Copy(host, t.hostPitch, other, pitch, p.Size)
	} else {
		box.Copy(other, pitch, host, t.hostPitch, p.Size)
	}
}

func (t *transfer) bounce(ctx context.Context, q *queue, s *slot) error {
	all, pitch := box.Part{Size: t.size}, t.size.Tight()
	if t.dir == toDevice {
		t.exchange(all, s.bytes, pitch)
	}
	e := q.newEvent(t.name())
	defer e.close()
	c := &command{name: e.name, bytes: t.size.Bytes(), event: e, run: t.transferStep(t.dir, s.bytes, pitch)}
	t.mem.retain()
	c.use(t.mem)
	_ = q.submit(c) // the event has the error too
	err := e.wait(ctx)
	if err == nil && t.dir == toHost {
		t.exchange(all, s.bytes, pitch)
	}
	if e.failure() != nil {
		q.holding.report(nil)
	}
	e.whenEnded(s.put)
	return err
}

func (t *transfer) mapped(ctx context.Context, q *queue) error {
	flags := either[raw.MapFlags](t.dir, raw.MAP_READ, raw.MAP_WRITE)
	// Nothing that follows depends on the end of a mapping for reading.
	return t.withMapping(ctx, q, flags, t.dir == toDevice, func(m mapping) error {
		return t.traced(q, func() error {
			split := t.size.Split(parallelChunk, t.unit)
			var cut atomic.Bool
			crew.Each(split.Len(), min(maxCopiers, 2*t.size.Bytes()/parallelSize), func(i int) {
				if p := split.Part(i); ctx.Err() == nil {
					t.exchange(p, m.bytes[m.pitch.Offset(p.At):], m.pitch)
				} else {
					cut.Store(true)
				}
			})
			if cut.Load() {
				return ctx.Err()
			}
			return nil
		})
	})
}

// copy does the transfer at once, on queues of gocl's own.
func (t *transfer) copy(ctx context.Context, d *Device) error {
	core := t.mem.core
	var blocks []*slot
	if t.wantsStaging(d) {
		blocks = core.staging.blocks.take(nil, ringBlocks, d, t.size.Bytes() >= pinningPays)
		defer putSlots(blocks)
	}
	err := core.retrying(func() error {
		return core.staging.withQueue(ctx, d, func(q raw.CommandQueue) error {
			if len(blocks) > 1 {
				return t.staged(ctx, q, blocks)
			}
			return t.direct(ctx, q)
		})
	})
	return cmp.Or(err, core.lostError())
}

func (t *transfer) direct(ctx context.Context, q raw.CommandQueue) error {
	var cut error
	split := t.size.Split(directChunk, t.unit)
	for i := range split.Len() {
		if cut = ctx.Err(); cut != nil {
			break
		}
		p := split.Part(i)
		r := t.part(p)
		if err := r.transfer(t.dir, raw.TRUE, t.host[t.hostPitch.Offset(p.At):], t.hostPitch, q, nil, nil); err != nil {
			return err
		}
	}
	if t.dir == toDevice { // up to OpenCL 2.0, a blocking write may return once it has read its source
		return cmp.Or(raw.Finish(q), cut)
	}
	return cut
}

// start enqueues the transfer.
func (t *transfer) start(q *Queue, after []*Event) (*Event, error) {
	if err := t.enter(q); err != nil {
		return nil, fail(t.name(), err)
	}
	defer q.leave()
	rec := q.rec
	c := &command{name: t.name(), bytes: t.size.Bytes(), run: markerStep}
	c.use(t.mem)
	t.source = nil // a command must not keep the user's values from being collected
	switch {
	case c.bytes == 0:
	case t.wantsStaging(rec.device) && rec.options == 0 && !rec.exposed.Load():
		// The driver would be slow, and keep the caller waiting for the queue's earlier work.
		c.host = func() error {
			return t.traced(rec, func() error { return t.copy(context.Background(), rec.device) })
		}
	default:
		c.pin(t.host)
		c.run = t.transferStep(t.dir, t.host, t.hostPitch)
	}
	return q.submit(c, after, true)
}
