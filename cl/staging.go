package cl

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gocl/gocl/cl/raw"
)

// Staging memory is made on first need, and comes to at most 64 MiB a context.
var (
	bounceSize   = 256 << 10
	bounceSlots  = 16
	laneSlotSize = 2 << 20
	lanePairs    = 15
)

const maxSideQueues = 32

// staging is the queues and host memory that a context's transfers use, beside the user's queues.
type staging struct {
	core    *core
	bounces slotPool
	lanes   slotPool
	pinning atomic.Bool
	tokens  chan struct{} // one for each side queue in use

	mu     sync.Mutex
	idle   map[*Device][]raw.CommandQueue
	pinned [][]byte // the user's current mappings of pinned memory
}

func (s *staging) init(c *core) {
	s.core, s.tokens, s.idle = c, make(chan struct{}, maxSideQueues), map[*Device][]raw.CommandQueue{}
	s.bounces.core, s.bounces.size, s.bounces.limit = c, bounceSize, bounceSlots
	s.lanes.core, s.lanes.size, s.lanes.limit = c, 2*laneSlotSize, lanePairs
}

// withQueue lends f an empty in-order queue, which f leaves empty.
func (s *staging) withQueue(ctx context.Context, d *Device, f func(raw.CommandQueue) error) (err error) {
	select {
	case s.tokens <- struct{}{}:
		defer func() { <-s.tokens }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var q raw.CommandQueue
	s.mu.Lock()
	if idle := s.idle[d]; len(idle) > 0 {
		q, s.idle[d] = idle[len(idle)-1], idle[:len(idle)-1]
	}
	s.mu.Unlock()
	if q == 0 {
		if q, err = raw.CreateCommandQueue(s.core.handle, d.id, 0); err != nil {
			return s.core.check(d, err)
		}
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.idle[d] = append(s.idle[d], q)
	}()
	if err = f(q); err != nil && ctx.Err() == nil {
		if finishErr := raw.Finish(q); finishErr != nil { // a blocking call's own code does not tell
			return s.core.lose(d, finishErr)
		}
	}
	return s.core.check(d, err)
}

// takeBounce returns a small slot, or nil if there is none. Pinning memory takes longer than a small
// transfer, so a discrete device's slots are made in the background, for the next one.
func (s *staging) takeBounce(d *Device) *slot {
	if !d.isDiscrete() {
		return s.bounces.take(0)
	}
	found := s.bounces.takeFree()
	if found == nil && !s.pinning.Swap(true) && s.bounces.reserve() { // at the limit, pinning stays set
		s.core.retain()
		go func() {
			defer s.core.release()
			defer s.pinning.Store(false)
			var made *slot
			_ = s.withQueue(context.Background(), d, func(q raw.CommandQueue) error {
				made = s.bounces.create(q)
				return nil
			})
			if s.bounces.add(made); made != nil {
				made.put()
			}
		}()
	}
	return found
}

// notePinned records a mapping that transfers need not stage, until the returned function is called.
func (s *staging) notePinned(b []byte) (forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pinned = append(s.pinned, b)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		i := slices.IndexFunc(s.pinned, func(p []byte) bool { return addressOf(p) == addressOf(b) && len(p) == len(b) })
		s.pinned = slices.Delete(s.pinned, i, i+1)
	}
}

func (s *staging) isPinned(b []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.pinned, func(p []byte) bool { return addressOf(b)-addressOf(p) < uintptr(len(p)) })
}

// close runs when nothing uses the context any more.
func (s *staging) close() {
	var queues []raw.CommandQueue
	for _, idle := range s.idle {
		queues = append(queues, idle...)
	}
	for _, slot := range slices.Concat(s.bounces.all, s.lanes.all) {
		slot.pin.Unpin()
		if slot.mem != 0 { // so a queue was made to map it
			_ = raw.EnqueueUnmapMemObject(queues[0], slot.mem, startOf(slot.bytes), 0, nil, nil)
			_ = raw.Finish(queues[0])
			_ = raw.ReleaseMemObject(slot.mem)
		}
	}
	for _, q := range queues {
		_ = raw.ReleaseCommandQueue(q)
	}
}

// A slot is host memory that the driver may use at any time: its own pinned memory, or else Go's.
type slot struct {
	pool  *slotPool
	bytes []byte
	mem   raw.Mem
	pin   runtime.Pinner
}

type slotPool struct {
	core        *core
	size, limit int

	mu        sync.Mutex
	made      int
	all, free []*slot
}

func (p *slotPool) takeFree() (s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.free); n > 0 {
		s, p.free = p.free[n-1], p.free[:n-1]
	}
	return s
}

// take returns a slot, or nil if all are in use or none can be made. A new one is pinned memory, mapped
// through q, or Go's memory if q is 0.
func (p *slotPool) take(q raw.CommandQueue) *slot {
	if s := p.takeFree(); s != nil {
		return s
	}
	if !p.reserve() {
		return nil
	}
	s := p.create(q)
	p.add(s)
	return s
}

// reserve claims room for one more slot, which add then fills or gives back.
func (p *slotPool) reserve() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	room := p.made < p.limit
	if room {
		p.made++
	}
	return room
}

func (p *slotPool) add(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s == nil {
		p.made--
	} else {
		p.all = append(p.all, s)
	}
}

func (p *slotPool) create(q raw.CommandQueue) *slot {
	s := &slot{pool: p}
	if q == 0 {
		s.bytes = make([]byte, p.size)
		s.pin.Pin(&s.bytes[0])
		return s
	}
	mem, err := raw.CreateBuffer(p.core.handle, raw.MEM_READ_WRITE|raw.MEM_ALLOC_HOST_PTR, uintptr(p.size), nil)
	if err != nil {
		return nil
	}
	host, err := raw.EnqueueMapBuffer(q, mem, raw.TRUE, raw.MAP_WRITE_INVALIDATE_REGION, 0, uintptr(p.size), 0, nil, nil)
	if err != nil {
		p.core.spares.discard(spare{handle: mem})
		return nil
	}
	s.mem, s.bytes = mem, driverBytes(host, p.size)
	return s
}

func (s *slot) put() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.pool.free = append(s.pool.free, s)
}
