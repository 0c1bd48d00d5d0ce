package cl

import (
	"context"
	"slices"
	"sync"

	"github.com/gocl/gocl/cl/raw"
)

// Staging memory is made on first need, and comes to at most 64 MiB a context, the ballast included.
const (
	bounceSize, maxBounces = 256 << 10, 16
	blockSize, maxBlocks   = 4 << 20, 14
)

const maxSideQueues = 32

// staging is the queues and host memory that a context's transfers use, beside the user's queues.
type staging struct {
	core    *core
	bounces slotPool
	blocks  slotPool
	tokens  chan struct{} // one for each side queue in use

	mu     sync.Mutex
	idle   map[*Device][]raw.CommandQueue
	pinned [][]byte // the user's current mappings of pinned memory
}

func (s *staging) init(c *core) {
	s.core, s.tokens, s.idle = c, make(chan struct{}, maxSideQueues), map[*Device][]raw.CommandQueue{}
	s.bounces.core, s.bounces.size, s.bounces.limit = c, bounceSize, maxBounces
	s.blocks.core, s.blocks.size, s.blocks.limit = c, blockSize, maxBlocks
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
	for _, slot := range slices.Concat(s.bounces.all, s.blocks.all) {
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
