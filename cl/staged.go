package cl

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/crew"
)

// A driver moves an ordinary slice across the bus no faster than one core copies it to pinned memory.
// A staged transfer does that copying on several cores, through a ring of pinned blocks. One goroutine
// makes all the driver calls, on one queue: calls from several threads take turns, and slow each other.
// The bus idles a little between blocks, so those are large; the cores share a block in pieces, so the
// first one is soon full.
const (
	stagingSize = 2 << 20
	// pinningPays is the size of a transfer for which it is worth waiting until blocks are pinned.
	pinningPays = 64 << 20
	ringBlocks  = 7
	// A transfer is cut into at least minParts parts, each of which fills a block or some of one.
	minParts   = 4
	pieceSize  = 128 << 10
	maxStagers = 12
	// stagerShare is the least that a stager is called for, and stagerPatience how long it waits for more.
	stagerShare    = 512 << 10
	stagerPatience = 200 * time.Microsecond
)

func (t *transfer) wantsStaging(d *Device) bool {
	return d.isDiscrete() && t.size.Bytes() >= stagingSize && !t.mem.core.staging.isPinned(t.host)
}

// A flight is a part of the transfer that is in a block.
type flight struct {
	block  []byte
	part   box.Part
	event  raw.Event // while it is on the bus
	pieces box.Split
	// The numbers of pieces that no one has taken, and that have not been copied.
	free, left atomic.Int32
}

// A ring runs a staged transfer. To the device a flight is copied and then sent; to the host it is the
// other way round. Flights keep their order.
type ring struct {
	*transfer
	q       raw.CommandQueue
	flights []flight
	// So many flights have begun their first stage, begun their second, and ended.
	begun, turned, ended int

	oldest          atomic.Int64 // ended, for the stagers
	stagers, wanted atomic.Int32
}

// staged does the transfer through the blocks.
func (t *transfer) staged(ctx context.Context, q raw.CommandQueue, blocks []*slot) error {
	bytes := t.size.Bytes()
	r := &ring{transfer: t, q: q, flights: make([]flight, len(blocks))}
	for i, b := range blocks {
		r.flights[i].block = b.bytes
	}
	r.wanted.Store(int32(min(maxStagers, runtime.GOMAXPROCS(0)-1, bytes/stagerShare)))
	defer r.wanted.Store(0)
	r.hire()
	split := t.size.Split(min((bytes/minParts+4095)&^4095, blockSize), t.unit)
	err := r.run(ctx, split)
	if err != nil { // the slice and the blocks must be left alone from here on
		_ = raw.Finish(q)
		for i := range r.flights {
			f := &r.flights[i]
			f.left.Add(-f.free.Swap(0))
			if crew.Await(f.isCopied); f.event != 0 {
				_ = raw.ReleaseEvent(f.event)
			}
		}
	}
	return err
}

func (r *ring) flight(i int) *flight { return &r.flights[i%len(r.flights)] }

func (r *ring) run(ctx context.Context, split box.Split) (err error) {
	start, turn := either(r.dir, r.send, r.share), either(r.dir, r.share, r.send)
	for err == nil && r.ended < split.Len() {
		switch {
		case r.begun < min(split.Len(), r.ended+len(r.flights)):
			f := r.flight(r.begun)
			if f.part, err = split.Part(r.begun), ctx.Err(); err == nil {
				err = start(f)
			}
			r.begun++
		case r.turned < r.begun && r.flight(r.turned).isThrough():
			if err = r.flight(r.turned).land(); err == nil {
				err = turn(r.flight(r.turned))
			}
			r.turned++
		case r.ended < r.turned && r.flight(r.ended).isThrough():
			err = r.flight(r.ended).land()
			r.ended++
			r.oldest.Store(int64(r.ended))
		case !r.copyPiece():
			err = r.idle()
		}
	}
	return err
}

// idle waits until one of the two flights that are next in their stages is through.
func (r *ring) idle() error {
	first, second := r.flight(r.turned), r.flight(r.ended)
	switch {
	case r.turned == r.begun:
		first = second
	case r.ended == r.turned:
		second = first
	}
	if first.event != 0 && second.event != 0 {
		return first.land()
	}
	crew.Await(func() bool { return first.isThrough() || second.isThrough() })
	return nil
}

func (f *flight) isCopied() bool { return f.left.Load() == 0 }

// isThrough reports whether the flight's present stage is over, well or not.
func (f *flight) isThrough() bool {
	if f.event == 0 {
		return f.isCopied()
	}
	status, err := statusOf(f.event)
	return err != nil || status <= raw.COMPLETE
}

func (r *ring) send(f *flight) error {
	part := r.part(f.part)
	if err := part.transfer(r.dir, raw.FALSE, f.block, f.part.Size.Tight(), r.q, nil, &f.event); err != nil {
		f.event = 0
		return err
	}
	return raw.Flush(r.q)
}

// land waits for the flight to leave the bus, if it is on it.
func (f *flight) land() error {
	if f.event == 0 {
		return nil
	}
	err := raw.WaitForEvents(1, &f.event)
	_ = raw.ReleaseEvent(f.event)
	f.event = 0
	return err
}

// share hands out the copying of a flight.
func (r *ring) share(f *flight) error {
	f.pieces = f.part.Size.Split(pieceSize, r.unit)
	f.left.Store(int32(f.pieces.Len()))
	f.free.Store(int32(f.pieces.Len()))
	r.hire()
	return nil
}

func (r *ring) hire() {
	for r.stagers.Load() < r.wanted.Load() {
		r.stagers.Add(1)
		crew.Go(r.stage)
	}
}

// stage copies pieces until there has been none for a while.
func (r *ring) stage() {
	defer r.stagers.Add(-1)
	var cache evictor
	for last := time.Now(); r.wanted.Load() > 0 && time.Since(last) < stagerPatience; {
		copied := r.copyPiece()
		if copied && r.dir == toDevice {
			cache.restart()
		}
		if copied || cache.step() {
			last = time.Now()
		}
	}
}

// copyPiece copies one of the oldest flight that has any to hand out, and reports whether it found one.
func (r *ring) copyPiece() bool {
	oldest := int(r.oldest.Load())
	for i := range r.flights {
		f := r.flight(oldest + i)
		for free := f.free.Load(); free > 0; free = f.free.Load() {
			if f.free.CompareAndSwap(free, free-1) {
				part, pitch := f.pieces.Part(f.pieces.Len()-int(free)), f.part.Size.Tight()
				r.exchange(part.Within(f.part), f.block[pitch.Offset(part.At):], pitch)
				f.left.Add(-1)
				return true
			}
		}
	}
	return false
}
