package cl

import (
	"context"
	"runtime"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
)

// A driver moves an ordinary slice across the bus no faster than one core copies it to pinned memory.
// Lanes do that copying on several cores. Each has a queue and two slots: it fills or empties one while
// the other is on the bus.
var (
	stagingSize      = 1 << 20
	asyncStagingSize = 4 << 20
	maxLanes         = 12
	minLaneChunk     = 128 << 10
	bytesPerLane     = 512 << 10
)

func (t *transfer) wantsStaging(d *Device) bool {
	return d.isDiscrete() && t.size.Bytes() >= stagingSize && !t.mem.core.staging.isPinned(t.host)
}

// staged does the transfer through lanes, unless none can be had.
func (t *transfer) staged(ctx context.Context, d *Device) (done bool, err error) {
	s, bytes := &t.mem.core.staging, t.size.Bytes()
	lanes := max(2, min(maxLanes, runtime.GOMAXPROCS(0)*3/4, bytes/bytesPerLane))
	parts := newParts(ctx, t.size.Split(min(max(bytes/(4*lanes)&^4095, minLaneChunk), laneSlotSize), t.unit))
	if !t.mem.resident.Load() { // several queues at once must not set about moving it to the device
		err := s.withQueue(ctx, d, func(q raw.CommandQueue) error { return t.directPart(q, box.Part{Size: box.Size{t.unit, 1, 1}}) })
		if err != nil {
			return true, err
		}
	}
	err = parallel(lanes, func() error {
		return s.withQueue(ctx, d, func(q raw.CommandQueue) error {
			pair := s.lanes.take(q)
			if pair == nil {
				return nil
			}
			defer pair.put()
			err := t.lane(q, pair.bytes, parts)
			if err != nil {
				parts.stopped.Store(true)
				_ = raw.Finish(q) // the slots must be idle before their next use
			}
			return err
		})
	})
	return err != nil || parts.taken.Load() > 0, firstError(err, parts.err())
}

// A flight is a part that is on its way from or to a slot.
type flight struct {
	slot  []byte
	part  box.Part
	event raw.Event
}

func (t *transfer) lane(q raw.CommandQueue, pair []byte, parts *parts) error {
	flights := [2]flight{{slot: pair[:laneSlotSize]}, {slot: pair[laneSlotSize:]}}
	defer func() {
		for _, f := range flights {
			if f.event != 0 {
				_ = raw.ReleaseEvent(f.event)
			}
		}
	}()
	for i := 0; ; i ^= 1 {
		f := &flights[i]
		if f.event != 0 {
			if err := raw.WaitForEvents(1, &f.event); err != nil {
				return err
			}
			_ = raw.ReleaseEvent(f.event)
			if f.event = 0; t.dir == toHost {
				t.exchange(f.part, f.slot, f.part.Size.Tight())
			}
		}
		var more bool
		if f.part, more = parts.next(); !more {
			if flights[i^1].event == 0 {
				return nil
			}
			continue
		}
		if t.dir == toDevice {
			t.exchange(f.part, f.slot, f.part.Size.Tight())
		}
		r := t.part(f.part)
		if err := r.transfer(t.dir, raw.FALSE, f.slot, f.part.Size.Tight(), q, nil, &f.event); err != nil {
			f.event = 0
			return err
		}
		if err := raw.Flush(q); err != nil {
			return err
		}
	}
}
