package algo

import (
	"math/bits"
	"slices"
	"sync"
	"weak"

	"github.com/gocl/gocl/cl"
)

// Idle scratch memory is limited to so many buffers, and to this part of the device's memory.
const (
	maxIdle   = 32
	idleShare = 4
)

// A scratch is a buffer that calls take turns to use.
type scratch struct {
	words *cl.Buffer[uint32]
	// Its last user's work is on this queue, and is done when the event has ended or if that is nil.
	queue weak.Pointer[cl.Queue]
	done  *cl.Event
}

type scratchPool struct {
	mu   sync.Mutex
	idle []*scratch // least recently used first
}

// take returns at least so many bytes, which are free for commands that follow q's earlier ones.
func (p *scratchPool) take(q *cl.Queue, bytes int) (*scratch, error) {
	n := max(ceilDiv(bytes, 4), 4096)
	if s := p.reuse(q, n); s != nil {
		return s, nil
	}
	// A little extra spares a new buffer for each slightly longer input.
	step := 1 << (bits.Len(uint(n)) - 5)
	words, err := cl.NewBuffer[uint32](q.Context(), ceilDiv(n, step)*step, cl.Uninitialized)
	if err != nil {
		words, err = cl.NewBuffer[uint32](q.Context(), n, cl.Uninitialized)
	}
	if err != nil {
		return nil, err
	}
	return &scratch{words: words}, nil
}

func (p *scratchPool) reuse(q *cl.Queue, n int) *scratch {
	p.mu.Lock()
	defer p.mu.Unlock()
	best := -1
	for i, s := range p.idle {
		if size := s.words.Len(); size >= n && size <= 4*n && (best < 0 || size < p.idle[best].words.Len()) &&
			(s.done == nil || s.queue.Value() == q || s.done.Status() == cl.Complete) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	s := p.idle[best]
	p.idle = slices.Delete(p.idle, best, best+1)
	return s
}

func (p *scratchPool) put(list []*scratch, deviceMemory int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, list...)
	bytes := 0
	for _, s := range p.idle {
		bytes += 4 * s.words.Len()
	}
	for len(p.idle) > maxIdle || bytes > deviceMemory/idleShare {
		bytes -= 4 * p.idle[0].words.Len()
		closeScratch(p.idle[:1])
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

func (p *scratchPool) free() {
	p.mu.Lock()
	defer p.mu.Unlock()
	closeScratch(p.idle)
	p.idle = nil
}

func closeScratch(list []*scratch) {
	for _, s := range list {
		_ = s.words.Close() // which cannot fail, and leaves it to the commands that use it
	}
}
