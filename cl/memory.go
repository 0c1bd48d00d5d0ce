package cl

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gocl/gocl/cl/raw"
)

// A MemOption configures a new buffer or image.
type MemOption uint64

const (
	// ReadOnly promises that kernels only read the memory.
	ReadOnly MemOption = raw.MEM_READ_ONLY
	// WriteOnly promises that kernels only write the memory.
	WriteOnly MemOption = raw.MEM_WRITE_ONLY
	// HostReadOnly lets the host read the memory, but not write it.
	HostReadOnly MemOption = raw.MEM_HOST_READ_ONLY
	// HostWriteOnly lets the host write the memory, but not read it.
	HostWriteOnly MemOption = raw.MEM_HOST_WRITE_ONLY
	// HostNoAccess lets the host neither read nor write the memory.
	HostNoAccess MemOption = raw.MEM_HOST_NO_ACCESS
	// Pinned asks for host memory that the device reaches at full speed, for use with Map.
	Pinned MemOption = raw.MEM_ALLOC_HOST_PTR

	// Uninitialized skips the zeroing. The memory may hold what the context's closed buffers or images held.
	Uninitialized MemOption = 1 << 61
	// SharedVirtual gives a buffer the same address on the host and on the devices, so that its
	// elements can point to those of other such buffers. See [Buffer.Address].
	SharedVirtual MemOption = 1 << 62
	// FineGrained is SharedVirtual for memory that needs no mapping. See [Buffer.Shared].
	FineGrained MemOption = 1<<63 | SharedVirtual

	kernelAccess = ReadOnly | WriteOnly
	hostAccess   = HostReadOnly | HostWriteOnly | HostNoAccess
	driverFlags  = kernelAccess | hostAccess | Pinned
)

func (o MemOption) check(allowed MemOption) error {
	several := func(set MemOption) bool { return set&(set-1) != 0 }
	switch {
	case o&^allowed != 0:
		return fmt.Errorf("the options %#x do not apply here", uint64(o&^allowed))
	case several(o & kernelAccess):
		return errors.New("ReadOnly and WriteOnly exclude each other")
	case several(o & hostAccess):
		return errors.New("HostReadOnly, HostWriteOnly and HostNoAccess exclude each other")
	case several(o & (Pinned | SharedVirtual)):
		return errors.New("the options Pinned and SharedVirtual exclude each other")
	}
	return nil
}

func (o MemOption) flags() raw.MemFlags {
	if o&kernelAccess == 0 {
		return raw.MemFlags(o&driverFlags) | raw.MEM_READ_WRITE
	}
	return raw.MemFlags(o & driverFlags)
}

func (o MemOption) checkHost(read, write bool) error {
	switch {
	case read && o&(HostWriteOnly|HostNoAccess) != 0:
		return fmt.Errorf("its options forbid the host to read it: %w", raw.INVALID_OPERATION)
	case write && o&(HostReadOnly|HostNoAccess) != 0:
		return fmt.Errorf("its options forbid the host to write it: %w", raw.INVALID_OPERATION)
	}
	return nil
}

// A memory is the inner record of a buffer, a sub-buffer, an image, a pipe or a sampler.
type memory struct {
	resource
	core    *core
	id      uint64
	handle  raw.Mem // 0 if it is empty
	size    int     // bytes
	options MemOption
	host    []byte // the memory behind a host-backed or shared buffer
	// unique says that the handle must not serve again, as when it has been seen outside.
	unique atomic.Bool
	shape  spareShape
	guard  atomic.Pointer[Guard]

	// Zeroing is left to the queue that first uses the memory, where it costs no wait. Until that is
	// known to have ended, the memory is unready and other queues wait for its event.
	unready atomic.Bool
	mu      sync.Mutex
	zero    step
	zeroing raw.Event
	zeroer  *queue

	subs map[raw.BufferRegion]raw.Mem // those that must last as long as the memory; guarded by mu
}

// newMemory wraps a handle, of which counted bytes are in the budget.
func (c *core) newMemory(handle raw.Mem, size, counted int, options MemOption) *memory {
	m := &memory{core: c, id: newID(), handle: handle, size: size, options: options}
	m.unique.Store(true)
	m.free = func() {
		if m.zeroing != 0 {
			_ = raw.ReleaseEvent(m.zeroing)
		}
		for _, sub := range m.subs {
			c.spares.discard(spare{handle: sub})
		}
		switch s := (spare{handle: handle, size: counted, shape: m.shape}); {
		case handle == 0:
		case m.unique.Load():
			c.spares.discard(s)
		default:
			c.spares.put(s)
		}
	}
	return m
}

func (m *memory) zeroWith(s step) {
	m.zero = s
	m.unready.Store(true)
}

// prepare makes the memory ready for the next command of q, whose handle is given. It returns an event
// that the command must wait for and the caller must release, or 0. A nil q is one of gocl's own.
func (m *memory) prepare(q *queue, handle raw.CommandQueue) (raw.Event, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.zero != nil:
		if err := m.zero(handle, nil, &m.zeroing); err != nil {
			m.zeroing = 0
			return 0, err
		}
		m.zero, m.zeroer = nil, q
		if !m.core.quirks.SubmitsAtOnce {
			_ = raw.Flush(handle) // the command that follows is flushed too
		}
	case m.zeroing == 0:
		return 0, nil
	case m.isZeroed():
		_ = raw.ReleaseEvent(m.zeroing)
		m.zeroing, m.zeroer = 0, nil
		m.unready.Store(false)
		return 0, nil
	}
	if q != nil && q == m.zeroer && q.inOrder() {
		return 0, nil
	}
	return m.zeroing, raw.RetainEvent(m.zeroing)
}

func (m *memory) isZeroed() bool {
	status, err := statusOf(m.zeroing)
	return err == nil && status == raw.COMPLETE && raw.WaitForEvents(1, &m.zeroing) == nil
}

// expose readies the memory for code that knows nothing of all this.
func (m *memory) expose() error {
	m.unique.Store(true)
	if !m.unready.Load() {
		return nil
	}
	d := m.core.devices[0]
	return m.core.staging.withQueue(context.Background(), d, func(q raw.CommandQueue) error {
		zeroing, err := m.prepare(nil, q)
		if err != nil || zeroing == 0 {
			return err
		}
		defer raw.ReleaseEvent(zeroing)
		return raw.WaitForEvents(1, &zeroing)
	})
}

// checkAligned guards against a host slice that a processor could not read as a wider type.
func (m *memory) checkAligned(align int, name string) error {
	if align > 1 && addressOf(m.host)%uintptr(align) != 0 {
		return fmt.Errorf("the slice behind the buffer is not aligned to the %d bytes that %s needs", align, name)
	}
	return nil
}
