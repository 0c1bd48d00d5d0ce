package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gocl/gocl/cl/raw"
)

// Shared virtual memory is a buffer over an SVM allocation, which OpenCL defines to be that very memory.
// It therefore has all that a buffer has.

// An svmSet is a context's SVM allocations. Each launch declares them all, since a kernel may follow a
// pointer into any.
type svmSet struct {
	generation atomic.Uint64 // 0 until there has been one

	mu sync.RWMutex // read-locked from a launch's declaration to its enqueue
	// The first is a placeholder, since a kernel's list cannot be set to nothing.
	pointers []pointer
	places   map[pointer]int
}

func (c *core) allocateShared(flags raw.SVMMemFlags, size int) (pointer, error) {
	p, err := raw.SVMAlloc(c.handle, flags, uintptr(size), 0)
	if err == nil && p == nil {
		err = fmt.Errorf("%w: no %d bytes of shared virtual memory", ErrOutOfMemory, size)
	}
	return p, err
}

func (s *svmSet) add(c *core, p pointer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pointers) == 0 {
		placeholder, err := c.allocateShared(raw.MEM_READ_WRITE, 1)
		if err != nil {
			return err
		}
		s.pointers, s.places = []pointer{placeholder}, map[pointer]int{}
	}
	s.places[p] = len(s.pointers)
	s.pointers = append(s.pointers, p)
	s.generation.Add(1)
	return nil
}

func (s *svmSet) remove(p pointer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, last := s.places[p], len(s.pointers)-1
	s.pointers[i], s.places[s.pointers[last]] = s.pointers[last], i
	s.pointers = s.pointers[:last]
	delete(s.places, p)
	s.generation.Add(1)
}

// declare tells a kernel of the allocations, unless it knows this generation. s is read-locked.
func (s *svmSet) declare(k raw.Kernel, known *uint64) error {
	now := s.generation.Load()
	if *known == now || len(s.pointers) == 0 {
		return nil
	}
	list := bytesOf(s.pointers)
	err := raw.SetKernelExecInfo(k, raw.KERNEL_EXEC_INFO_SVM_PTRS, uintptr(len(list)), startOf(list))
	if err == nil {
		*known = now
	}
	return err
}

func (s *svmSet) close(c *core) {
	for _, p := range s.pointers {
		_ = raw.SVMFree(c.handle, p)
	}
}

// newSharedMemory makes shared virtual memory that holds data, or else zeros.
func (c *core) newSharedMemory(size int, options MemOption, data []byte) (*memory, error) {
	flags, need, feature := raw.SVMMemFlags(raw.MEM_READ_WRITE), raw.DeviceSVMCapabilities(raw.DEVICE_SVM_COARSE_GRAIN_BUFFER), "shared virtual memory"
	if options&FineGrained == FineGrained {
		flags, need, feature = flags|raw.MEM_SVM_FINE_GRAIN_BUFFER, raw.DEVICE_SVM_FINE_GRAIN_BUFFER, "fine-grained "+feature
	}
	for _, d := range c.devices {
		if d.info.SVMCapabilities&need == 0 {
			return nil, unsupported(d, feature)
		}
	}
	if options&FineGrained == FineGrained &&
		!slices.ContainsFunc(c.devices, func(d *Device) bool { return d.info.SVMCapabilities&raw.DEVICE_SVM_ATOMICS == 0 }) {
		flags |= raw.MEM_SVM_ATOMICS
	}
	if size == 0 {
		return c.newMemory(0, 0, 0, options), nil
	}
	var p pointer
	err := c.retrying(func() (err error) {
		p, err = c.allocateShared(flags, size)
		return err
	})
	if err != nil {
		return nil, err
	}
	host := driverBytes(p, size)
	if err = c.initShared(host, options, data); err == nil {
		err = c.svm.add(c, p)
	}
	if err != nil {
		_ = raw.SVMFree(c.handle, p)
		return nil, err
	}
	// The driver knows which commands use the buffer, but not which kernels follow a pointer into it.
	c.retain()
	return c.newHostMemory(host, size, options, func() {
		defer c.release()
		c.settleHeld()
		c.svm.remove(p)
		c.settle()
		c.stalling(func() { _ = raw.SVMFree(c.handle, p) })
	})
}

func (c *core) initShared(host []byte, options MemOption, data []byte) error {
	write := func() { clear(host[copy(host, data):]) }
	switch {
	case options&Uninitialized != 0:
		return nil
	case options&FineGrained == FineGrained || c.isAllHost():
		write()
		return nil
	}
	return c.staging.withQueue(context.Background(), c.devices[0], func(q raw.CommandQueue) error {
		if err := raw.EnqueueSVMMap(q, raw.TRUE, raw.MAP_WRITE_INVALIDATE_REGION, startOf(host), uintptr(len(host)), 0, nil, nil); err != nil {
			return err
		}
		write()
		return cmp.Or(raw.EnqueueSVMUnmap(q, startOf(host), 0, nil, nil), raw.Finish(q))
	})
}

func (o *object) shared(need MemOption, name string) ([]byte, error) {
	if err := o.checkOpen(bufferObject); err != nil {
		return nil, err
	}
	if o.mem.options&need != need {
		return nil, errors.New("the buffer was made without the option " + name)
	}
	return o.mem.host[o.part.At[0]:][:o.part.Size[0]], nil
}

// Address returns the address of the first element of a [SharedVirtual] buffer, which is the same on the
// host and in kernels. Stored in such a buffer as a uint64, it is a global pointer to a kernel, valid
// until b's memory is closed or collected.
func (b *Buffer[T]) Address() (uint64, error) {
	host, err := b.object().shared(SharedVirtual, "SharedVirtual")
	return uint64(addressOf(host)), fail("get buffer's address", err)
}

// Shared calls f with the elements of a [FineGrained] buffer, at once. Unlike Map it waits for no queue,
// and kernels may work on other elements meanwhile. The slice must not be used after f returns.
func (b *Buffer[T]) Shared(f func(elements []T) error) error {
	const op = "use shared buffer"
	o := b.object()
	if f == nil {
		return fail(op, errNil("function"))
	}
	if err := o.acquire(bufferObject, nil); err != nil {
		return fail(op, err)
	}
	defer o.mem.release()
	host, err := o.shared(FineGrained, "FineGrained")
	if err != nil {
		return fail(op, err)
	}
	return f(sliceOf[T](host))
}
