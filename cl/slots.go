package cl

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/gocl/gocl/cl/raw"
)

// A slot is host memory that the driver may use at any time: its own pinned memory for a discrete
// device, and else Go's.
type slot struct {
	pool  *slotPool
	bytes []byte
	mem   raw.Mem
	pin   runtime.Pinner
}

// A slotPool makes slots of one size as they are needed, up to a limit.
type slotPool struct {
	core        *core
	size, limit int

	mu        sync.Mutex
	growing   int // slots in the making
	all, free []*slot
}

// take appends up to n slots to list. Pinning memory takes longer than most transfers, so unless the
// caller will wait for it, missing slots are made in the background, for the next transfer.
func (p *slotPool) take(list []*slot, n int, d *Device, wait bool) []*slot {
	wait = wait || !d.isDiscrete()
	p.mu.Lock()
	kept := max(0, len(p.free)-n)
	missing := min(n-len(p.free), p.limit-len(p.all)-p.growing)
	if !wait && p.growing > 0 {
		missing = 0
	}
	list, p.free = append(list, p.free[kept:]...), p.free[:kept]
	p.growing += max(0, missing)
	p.mu.Unlock()
	switch {
	case missing <= 0:
	case wait:
		return append(list, p.grow(missing, d)...)
	default:
		p.core.inBackground(func() { putSlots(p.grow(missing, d)) })
	}
	return list
}

// grow makes as many of n slots as it can. A transfer does without those that it cannot.
func (p *slotPool) grow(n int, d *Device) []*slot {
	made := make([]*slot, n)
	for i := range made {
		made[i] = p.create(d)
	}
	made = slices.DeleteFunc(made, func(s *slot) bool { return s == nil })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all, p.growing = append(p.all, made...), p.growing-n
	return made
}

func (p *slotPool) create(d *Device) *slot {
	s := &slot{pool: p}
	if !d.isDiscrete() {
		s.bytes = make([]byte, p.size)
		s.pin.Pin(&s.bytes[0])
		return s
	}
	mem, err := raw.CreateBuffer(p.core.handle, raw.MEM_READ_WRITE|raw.MEM_ALLOC_HOST_PTR, uintptr(p.size), nil)
	if err != nil {
		return nil
	}
	err = p.core.staging.withQueue(context.Background(), d, func(q raw.CommandQueue) error {
		host, err := raw.EnqueueMapBuffer(q, mem, raw.TRUE, raw.MAP_WRITE_INVALIDATE_REGION, 0, uintptr(p.size), 0, nil, nil)
		if err == nil {
			s.mem, s.bytes = mem, driverBytes(host, p.size)
		}
		return err
	})
	if err != nil {
		p.core.spares.discard(spare{handle: mem})
		return nil
	}
	return s
}

func (s *slot) put() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.pool.free = append(s.pool.free, s)
}

func putSlots(list []*slot) {
	for _, s := range list {
		s.put()
	}
}
