package cl

import (
	"fmt"
	"runtime"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
)

// subBuffer returns a handle for exactly the bytes of a view, with a use for the caller, who has
// acquired the object.
func (o *object) subBuffer() (*memory, error) {
	defer keepAlive(o)
	sub := o.sub.Load()
	if sub == nil {
		var err error
		if sub, err = o.makeSubBuffer(); err != nil {
			return nil, err
		}
	}
	if !sub.acquire() {
		return nil, errClosed("buffer")
	}
	return sub, nil
}

func (o *object) makeSubBuffer() (*memory, error) {
	o.subMu.Lock()
	defer o.subMu.Unlock()
	if sub := o.sub.Load(); sub != nil {
		return sub, nil
	}
	m, offset, align := o.mem, o.part.At[0], 1
	if err := m.checkAlias("pass the view's Base and Offset"); err != nil {
		return nil, err
	}
	for _, d := range m.core.devices {
		align = max(align, d.info.MemBaseAddrAlign/8)
	}
	if offset%align != 0 {
		return nil, fmt.Errorf("the view starts at byte %d, and the device needs an alignment of %d bytes: %w",
			offset, align, raw.MISALIGNED_SUB_BUFFER_OFFSET)
	}
	// A buffer from elsewhere may be a sub-buffer itself, and those cannot be nested. A shared one is
	// not, although a driver may name an inner object of its own as the parent.
	parent, err := query.Value[raw.Mem](query.Of(raw.GetMemObjectInfo, m.handle, raw.MEM_ASSOCIATED_MEMOBJECT))
	origin := 0
	if err == nil && parent != 0 && m.options&SharedVirtual == 0 {
		origin, err = query.Value[int](query.Of(raw.GetMemObjectInfo, m.handle, raw.MEM_OFFSET))
	} else {
		parent = m.handle
	}
	if err != nil {
		return nil, err
	}
	handle, err := m.createSubBuffer(parent, raw.BufferRegion{Origin: uintptr(origin + offset), Size: uintptr(o.part.Size[0])})
	if err != nil {
		return nil, err
	}
	m.unique.Store(true)
	sub := m.core.newMemory(handle, o.part.Size[0], 0, m.options)
	if !m.adopt(&sub.resource) || o.closed.Load() {
		sub.close()
		return nil, errClosed("buffer")
	}
	o.sub.Store(sub)
	runtime.AddCleanup(o, func(sub *memory) { sub.close() }, sub)
	return sub, nil
}

// createSubBuffer returns a reference for the caller to release. parent is m's handle, or its parent's.
func (m *memory) createSubBuffer(parent raw.Mem, region raw.BufferRegion) (raw.Mem, error) {
	create := func(region raw.BufferRegion) (raw.Mem, error) {
		return raw.CreateSubBuffer(parent, 0, raw.BUFFER_CREATE_TYPE_REGION, pointerTo(&region))
	}
	if !m.core.quirks.WalksSubBuffers {
		return create(region)
	}
	regions := []raw.BufferRegion{region}
	// With a first one over all of it, the driver has no gaps to fill. Overlaps are safe where it keeps no copies.
	if parent == m.handle && m.core.isAllHost() {
		regions = []raw.BufferRegion{{Size: uintptr(m.size)}, region}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.subs == nil {
		m.subs = map[raw.BufferRegion]raw.Mem{}
		m.unique.Store(true)
	}
	for _, r := range regions {
		if m.subs[r] == 0 {
			sub, err := create(r)
			if err != nil {
				return 0, err
			}
			m.subs[r] = sub
		}
	}
	return m.subs[region], raw.RetainMemObject(m.subs[region])
}
