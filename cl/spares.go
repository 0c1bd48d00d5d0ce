package cl

import (
	"slices"
	"sync"
	"time"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
)

const (
	// A closed buffer or image is kept for one to two periods, for a new one of its size to take over.
	sparePeriod = 500 * time.Millisecond
	maxSpares   = 64
	// spareShare is the part of the device's memory that they may fill.
	spareShare = 16
)

// A spare is a driver object that its user is done with.
type spare struct {
	handle  raw.Mem
	size    int // counted in the budget
	shape   spareShape
	busy    []queueMark // where the queues that may still use it stood when it was closed
	old     bool
	release func() // if it is not a memory object
}

// A spareShape is what a spare must have in common with the memory that it serves, besides the size.
type spareShape struct {
	flags  raw.MemFlags
	kind   ImageKind // 0 for a buffer
	format ImageFormat
	pixels box.Size
}

type queueMark struct {
	q         *queue
	submitted uint64
}

// spares holds closed buffers and images for reuse, and releases objects where that makes no caller wait.
type spares struct {
	core *core

	mu       sync.Mutex
	kept     []spare // oldest first
	bytes    int
	timer    *time.Timer
	doomed   []spare
	released int // the number of objects that have left doomed
	reaping  bool
	releases sync.Mutex // held while doomed objects are released
}

func (s *spares) init(c *core) { s.core = c }

func (s *spares) take(size int, shape spareShape) (spare, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, k := range slices.Backward(s.kept) {
		if k.size == size && k.shape == shape &&
			!slices.ContainsFunc(k.busy, func(m queueMark) bool { return m.q.completed.Load() < m.submitted }) {
			s.kept, s.bytes = slices.Delete(s.kept, i, i+1), s.bytes-size
			return k, true
		}
	}
	return spare{}, false
}

func (s *spares) put(k spare) {
	limit := int(s.core.budget.limit / spareShare)
	if k.size > limit || s.core.closing.Load() {
		s.discard(k)
		return
	}
	for _, q := range *s.core.queues.Load() {
		if n := q.submitted.Load(); q.completed.Load() < n {
			k.busy = append(k.busy, queueMark{q, n})
		}
	}
	s.mu.Lock()
	s.kept, s.bytes = append(s.kept, k), s.bytes+k.size
	evicted := s.evict(func(spare) bool { return len(s.kept) > maxSpares || s.bytes > limit })
	if s.timer == nil {
		s.timer = time.AfterFunc(sparePeriod, s.expire)
	}
	s.mu.Unlock()
	s.discard(evicted...)
}

// evict removes the oldest spares for as long as must says so.
func (s *spares) evict(must func(spare) bool) (evicted []spare) {
	for len(s.kept) > 0 && must(s.kept[0]) {
		evicted, s.bytes = append(evicted, s.kept[0]), s.bytes-s.kept[0].size
		s.kept = slices.Delete(s.kept, 0, 1)
	}
	return evicted
}

func (s *spares) expire() {
	if !s.core.acquire() {
		return // freeing the context releases them
	}
	defer s.core.release()
	s.mu.Lock()
	evicted := s.evict(func(k spare) bool { return k.old })
	for i := range s.kept {
		s.kept[i].old = true
	}
	if s.timer = nil; len(s.kept) > 0 {
		s.timer = time.AfterFunc(sparePeriod, s.expire)
	}
	s.mu.Unlock()
	s.discard(evicted...)
}

// discard releases objects: now, or on a goroutine if the driver would wait for running kernels.
func (s *spares) discard(list ...spare) {
	if !s.core.quirks.StallsWhenBusy || len(list) == 0 {
		s.release(list)
	} else {
		s.discardLater(list...)
	}
}

// discardLater releases objects once the work that is queued now has ended.
func (s *spares) discardLater(list ...spare) {
	s.mu.Lock()
	s.doomed = append(s.doomed, list...)
	s.reaping = s.reaping || s.core.inBackground(s.reap)
	drained := !s.reaping
	s.mu.Unlock()
	if drained { // shared memory keeps the context, so it cannot wait for that to be freed
		s.releaseAll()
	}
}

func (s *spares) reap() {
	for {
		s.mu.Lock()
		upTo := s.released + len(s.doomed)
		more := len(s.doomed) > 0
		s.reaping = more
		s.mu.Unlock()
		if !more {
			return
		}
		s.core.settle()
		s.releaseDoomed(upTo)
	}
}

// releaseDoomed releases those of the first upTo objects ever doomed that are left.
func (s *spares) releaseDoomed(upTo int) {
	s.releases.Lock()
	defer s.releases.Unlock()
	s.mu.Lock()
	n := max(0, upTo-s.released)
	doomed := s.doomed[:n]
	s.doomed, s.released = s.doomed[n:], s.released+n
	s.mu.Unlock()
	s.core.stalling(func() { s.release(doomed) })
}

func (s *spares) release(list []spare) {
	for _, k := range list {
		if k.release != nil {
			k.release()
		} else {
			_ = raw.ReleaseMemObject(k.handle)
		}
		s.core.budget.used.Add(-int64(k.size))
	}
}

// releaseAll returns when the driver has everything back.
func (s *spares) releaseAll() {
	s.mu.Lock()
	s.doomed = append(s.doomed, s.evict(func(spare) bool { return true })...)
	upTo, pending := s.released+len(s.doomed), s.reaping
	s.mu.Unlock()
	if pending {
		s.core.settle()
	}
	s.releaseDoomed(upTo)
}
