package pool

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/gocl/gocl/cl"
)

// A Barrier lets the host wait for a number of queues, of any contexts. It works in rounds: once that many
// have arrived, the next arrival belongs to a new one. It is safe for concurrent use.
type Barrier struct {
	parties int

	mu    sync.Mutex
	round *Round
}

// A Round is one use of a [Barrier]. It is safe for concurrent use.
type Round struct {
	full    chan struct{} // closed after the last arrival, from when the rest is constant
	markers []*cl.Event
	err     error
	arrived int
}

// NewBarrier makes a barrier whose rounds take the given number of arrivals.
func NewBarrier(parties int) (*Barrier, error) {
	if parties < 1 {
		return nil, fail("create barrier", fmt.Errorf("it needs at least one party, not %d", parties))
	}
	return &Barrier{parties: parties, round: newRound()}, nil
}

func newRound() *Round { return &Round{full: make(chan struct{})} }

// Arrive adds the given events of the queue's context to the current round or, with none, all the queue's
// commands so far. It returns that round without waiting, and does not hold up later commands. An arrival
// that is refused counts all the same and fails the round, so that no party waits for it in vain.
func (b *Barrier) Arrive(q *cl.Queue, after ...*cl.Event) *Round {
	if b == nil || b.parties == 0 {
		return nil
	}
	marker, err := q.Marker(after...)
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.round
	if err == nil {
		r.markers = append(r.markers, marker)
	}
	r.err = cmp.Or(r.err, err)
	if r.arrived++; r.arrived == b.parties {
		close(r.full)
		b.round = newRound()
	}
	return r
}

// Round returns the round that the next arrival will join, for a goroutine that waits without arriving.
func (b *Barrier) Round() *Round {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.round
}

// Wait waits until all the parties have arrived and their commands have ended, and reports if one of those
// failed. If ctx ends first, the round stays as it is.
func (r *Round) Wait(ctx context.Context) error {
	const op = "wait at barrier"
	if r == nil || r.full == nil {
		return fail(op, errNil("barrier"))
	}
	if err := await(ctx, r.full); err != nil {
		return fail(op, err)
	}
	return fail(op, cmp.Or(cl.WaitAll(ctx, r.markers...), r.err))
}
