package cl

import (
	"sync"
	"sync/atomic"
)

// A resource is the lifetime of a driver object. It is freed once it is closed and no call or held
// command uses it, so closing never waits and never pulls a handle from under another goroutine.
//
// Resources form a tree: closing one closes its children, and each child keeps its parent from being
// freed. They never point to the values that users hold, which the collector can therefore free.
// The zero value is open.
type resource struct {
	state atomic.Int64 // twice the number of uses, plus one once closed
	free  func()

	parent, prev, next *resource // prev and next are guarded by parent.family
	family             sync.Mutex
	first              *resource

	// owned names an object that the user should close, for cltest's report. It is empty for others.
	owned string
	// dropped reports whether the user's value has been collected. It may be nil.
	dropped func() bool
}

const closedBit, oneUse = 1, 2

func (r *resource) isClosed() bool { return r.state.Load()&closedBit != 0 }

// acquire starts a use, unless r is closed.
func (r *resource) acquire() bool {
	for {
		s := r.state.Load()
		if s&closedBit != 0 {
			return false
		}
		if r.state.CompareAndSwap(s, s+oneUse) {
			return true
		}
	}
}

// retain adds a use to one that the caller has.
func (r *resource) retain() { r.state.Add(oneUse) }

func (r *resource) release() {
	if r.state.Add(-oneUse) != closedBit {
		return
	}
	if r.free != nil {
		r.free()
	}
	if r.parent != nil {
		r.parent.release()
	}
}

// adopt makes child, which nothing else knows of yet, a child of r. If r is closed it closes the
// child instead.
func (r *resource) adopt(child *resource) bool {
	r.family.Lock()
	ok := r.acquire()
	if ok {
		child.parent, child.next = r, r.first
		if r.first != nil {
			r.first.prev = child
		}
		r.first = child
	}
	r.family.Unlock()
	if !ok {
		child.close()
	}
	return ok
}

func (r *resource) children() []*resource {
	r.family.Lock()
	defer r.family.Unlock()
	var list []*resource
	for c := r.first; c != nil; c = c.next {
		list = append(list, c)
	}
	return list
}

// close reports whether this call was the one that closed r.
func (r *resource) close() bool {
	if !r.acquire() {
		return false
	}
	defer r.release()
	if r.state.Or(closedBit)&closedBit != 0 {
		return false
	}
	for _, c := range r.children() {
		c.close()
	}
	if p := r.parent; p != nil {
		p.family.Lock()
		if r.next != nil {
			r.next.prev = r.prev
		}
		if r.prev != nil {
			r.prev.next = r.next
		} else {
			p.first = r.next
		}
		r.prev, r.next = nil, nil
		p.family.Unlock()
	}
	return true
}
