package cl

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
)

// A driver moves an ordinary slice across the bus no faster than one core copies it to pinned memory.
// A staged transfer does that copying on several cores, through a ring of pinned blocks. One goroutine
// makes all the driver calls, on one queue: calls from several threads take turns, and slow each other.
// The bus idles a little between blocks, so those are large; the cores share a block in pieces, so the
// first one is soon full.
const (
	stagingSize = 4 << 20
	// pinningPays is the size of a transfer for which it is worth waiting until blocks are pinned.
	pinningPays = 64 << 20
	ringBlocks  = 7
	// A transfer is cut into at least minParts parts, each of which fills a block or some of one.
	minParts   = 4
	pieceSize  = 128 << 10
	maxStagers = 12
)

func (t *transfer) wantsStaging(d *Device) bool {
	return d.isDiscrete() && t.size.Bytes() >= stagingSize && !t.mem.core.staging.isPinned(t.host)
}

// A flight is a part of the transfer that is in a block.
type flight struct {
	block  []byte
	part   box.Part
	pieces box.Split
	left   atomic.Int32 // pieces that have not been copied
	event  raw.Event
}

type piece struct {
	*flight
	index int
}

// A ring runs a staged transfer. To the device a flight is copied and then sent; to the host it is the
// other way round.
type ring struct {
	*transfer
	q       raw.CommandQueue
	parts   *parts
	pieces  chan piece
	copied  chan *flight
	copying int
	onBus   []*flight // oldest first
}

// staged does the transfer through the blocks.
func (t *transfer) staged(ctx context.Context, q raw.CommandQueue, blocks []*slot) error {
	bytes := t.size.Bytes()
	split := t.size.Split(min((bytes/minParts+4095)&^4095, blockSize), t.unit)
	r := &ring{
		transfer: t, q: q, parts: newParts(ctx, split),
		// A piece of a box with long rows is more than half of pieceSize, but for the last of a row or plane.
		pieces: make(chan piece, len(blocks)*(4*blockSize/pieceSize+1)), copied: make(chan *flight, len(blocks)),
	}
	var stagers sync.WaitGroup
	for range min(maxStagers, runtime.GOMAXPROCS(0)-1, bytes>>21) {
		stagers.Go(func() {
			for p := range r.pieces {
				r.copyPiece(p)
			}
		})
	}
	err := r.run(blocks)
	close(r.pieces)
	if stagers.Wait(); err != nil {
		_ = raw.Finish(q) // the blocks must be idle before their next use
		for _, f := range r.onBus {
			_ = raw.ReleaseEvent(f.event)
		}
	}
	return cmp.Or(err, r.parts.err())
}

func (r *ring) run(blocks []*slot) (err error) {
	for i := 0; i < len(blocks) && err == nil; i++ {
		err = r.begin(&flight{block: blocks[i].bytes})
	}
	for err == nil && r.copying+len(r.onBus) > 0 {
		var f *flight
		switch {
		case len(r.onBus) == 0:
			select {
			case f = <-r.copied:
			case p := <-r.pieces:
				r.copyPiece(p)
			}
		case len(r.copied) > 0:
			f = <-r.copied
		default:
			err = r.land()
		}
		if f != nil {
			r.copying--
			err = either(r.dir, r.begin, r.send)(f)
		}
	}
	return err
}

// begin starts a free block on the next part, if there is one.
func (r *ring) begin(f *flight) error {
	var more bool
	if f.part, more = r.parts.next(); !more {
		return nil
	}
	return either(r.dir, r.send, r.share)(f)
}

// share hands out the copying of a flight.
func (r *ring) share(f *flight) error {
	f.pieces = f.part.Size.Split(pieceSize, r.unit)
	f.left.Store(int32(f.pieces.Len()))
	r.copying++
	for i := range f.pieces.Len() {
		r.pieces <- piece{f, i}
	}
	return nil
}

func (r *ring) copyPiece(p piece) {
	part, pitch := p.pieces.Part(p.index), p.part.Size.Tight()
	r.exchange(part.Within(p.part), p.block[pitch.Offset(part.At):], pitch)
	if p.left.Add(-1) == 0 {
		r.copied <- p.flight
	}
}

func (r *ring) send(f *flight) error {
	part := r.part(f.part)
	if err := part.transfer(r.dir, raw.FALSE, f.block, f.part.Size.Tight(), r.q, nil, &f.event); err != nil {
		return err
	}
	r.onBus = append(r.onBus, f)
	return raw.Flush(r.q)
}

// land moves the oldest flight on if it has left the bus, and else helps with the copying.
func (r *ring) land() error {
	f := r.onBus[0]
	if status, err := statusOf(f.event); err == nil && status > raw.COMPLETE && r.copying > 0 {
		select {
		case p := <-r.pieces:
			r.copyPiece(p)
		default:
		}
		return nil
	}
	if err := raw.WaitForEvents(1, &f.event); err != nil {
		return err
	}
	_ = raw.ReleaseEvent(f.event)
	r.onBus = r.onBus[1:]
	return either(r.dir, r.share, r.begin)(f)
}
