package cl

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gocl/gocl/internal/box"

	"github.com/gocl/gocl/cl/raw"
)

// A budget counts a context's device memory. Drivers promise memory that they do not have, and the
// collector cannot see how much hangs on the small values that it has not freed yet.
type budget struct {
	limit     int64
	largest   int // of one object
	used      atomic.Int64
	collectAt atomic.Int64
}

const firstCollection = 1 << 30

func (b *budget) init(devices []*Device) {
	b.largest = devices[0].info.MaxMemAllocSize
	for _, d := range devices {
		b.limit += int64(max(d.info.GlobalMemSize, d.info.MaxMemAllocSize))
		b.largest = min(b.largest, d.info.MaxMemAllocSize)
	}
	b.collectAt.Store(firstCollection)
}

// sizeOf returns the bytes of an object of so many units, unless a device cannot hold those in one.
func (b *budget) sizeOf(units string, unitSize int, counts ...int) (int, error) {
	size, ok := box.Product(append(counts, unitSize)...)
	if ok && size <= b.largest {
		return size, nil
	}
	what := fmt.Sprintf("%s %s of %d bytes", strings.ReplaceAll(strings.Trim(fmt.Sprint(slices.Clone(counts)), "[]"), " ", "×"), units, unitSize)
	if !ok {
		return 0, fmt.Errorf("%w: the size of %s overflows, and the device's limit is %d bytes", ErrOutOfMemory, what, b.largest)
	}
	return 0, fmt.Errorf("%w: %s take %d bytes, and the device's limit is %d", ErrOutOfMemory, what, size, b.largest)
}

// allocate counts size bytes and runs create.
func (c *core) allocate(size int, create func() (raw.Mem, error)) (handle raw.Mem, err error) {
	b := &c.budget
	if at := b.collectAt.Load(); b.used.Load() > at && b.collectAt.CompareAndSwap(at, b.limit) {
		runtime.GC()
		c.closeDropped()
		b.collectAt.Store(max(firstCollection, 2*b.used.Load()))
	}
	err = c.retrying(func() (err error) {
		if used := b.used.Add(int64(size)); used > b.limit {
			err = fmt.Errorf("%w: %d bytes are asked for, and %d of the device's %d are in use", ErrOutOfMemory, size, used-int64(size), b.limit)
		} else if handle, err = create(); errors.Is(err, raw.OUT_OF_RESOURCES) {
			err = fmt.Errorf("%w: %w", ErrOutOfMemory, err)
		}
		if err != nil {
			b.used.Add(-int64(size))
		}
		return c.check(c.devices[0], err)
	})
	return handle, err
}

// retrying runs try, and if memory was short, frees what it can and runs it again.
func (c *core) retrying(try func() error) error {
	if err := try(); err == nil || !isOutOfMemory(err) {
		return err
	}
	c.reclaim()
	return try()
}

// reclaim frees the scratch memory and the dropped objects of every context on this one's platform.
func (c *core) reclaim() {
	runtime.GC()
	for other := range c.onPlatform {
		if !other.acquire() {
			continue
		}
		other.closeDropped()
		user := other.user.Value()
		user.FreeScratch()
		other.release()
		if user == nil && other != c && !slices.ContainsFunc(*other.queues.Load(), (*queue).isBusy) {
			<-other.shutdown(nil)
		}
	}
}

// closeDropped does now what the cleanups of collected objects would do a little later.
func (c *core) closeDropped() {
	for _, r := range c.children() {
		if r.dropped != nil && r.dropped() {
			c.abandon(r)
		}
	}
	c.abandoning.Lock() // a cleanup may be half-way through another
	defer c.abandoning.Unlock()
}

// touchSize is the size from which a discrete device's memory is made resident when it is created.
// Drivers otherwise wait for its first use, which is a poor moment to learn that there is no room.
const touchSize = 1 << 20

// newBufferMemory returns a buffer whose contents are undefined, or else a copy of data. A caller that
// writes to it at once needs no touch.
func (c *core) newBufferMemory(size int, options MemOption, data []byte, touch bool) (*memory, error) {
	if size == 0 {
		return c.newMemory(0, 0, 0, options), nil
	}
	touch = touch && size >= touchSize && len(c.devices) == 1 && c.devices[0].isDiscrete() &&
		options&(Pinned|HostReadOnly|HostNoAccess) == 0
	return c.newOrSpare(size, options, spareShape{}, data != nil, func() (raw.Mem, error) { return c.createBuffer(size, options.flags(), data, touch) })
}

// newOrSpare returns memory from create, or else a spare unless create gives it contents.
func (c *core) newOrSpare(size int, options MemOption, shape spareShape, filled bool, create func() (raw.Mem, error)) (*memory, error) {
	s, found := spare{}, false
	if shape.flags = options.flags(); !filled {
		s, found = c.spares.take(size, shape)
	}
	if !found {
		var err error
		if s.handle, err = c.allocate(size, create); err != nil {
			return nil, err
		}
	}
	m := c.newMemory(s.handle, size, size, options)
	m.shape = shape
	m.unique.Store(filled) // the next such memory could not take it over
	return m, nil
}

func (c *core) createBuffer(size int, flags raw.MemFlags, data []byte, touch bool) (raw.Mem, error) {
	if data != nil {
		flags |= raw.MEM_COPY_HOST_PTR
	}
	handle, err := raw.CreateBuffer(c.handle, flags, uintptr(size), startOf(data))
	if err != nil || !touch {
		return handle, err
	}
	err = c.staging.withQueue(context.Background(), c.devices[0], func(q raw.CommandQueue) error {
		if err := raw.EnqueueWriteBuffer(q, handle, raw.TRUE, 0, 1, pointerTo(new(byte)), 0, nil, nil); err != nil {
			return err
		}
		return raw.Finish(q) // or the byte could land after a write on another queue
	})
	if err != nil {
		c.spares.discard(spare{handle: handle})
	}
	return handle, err
}

// newHostMemory makes a buffer over host, and calls done when the driver no longer uses that.
func (c *core) newHostMemory(host []byte, counted int, options MemOption, done func()) (*memory, error) {
	handle, err := c.allocate(counted, func() (raw.Mem, error) {
		return raw.CreateBuffer(c.handle, options.flags()|raw.MEM_USE_HOST_PTR, uintptr(len(host)), startOf(host))
	})
	if err == nil {
		if err = onDestroy(handle, done); err != nil {
			c.spares.release([]spare{{handle: handle, size: counted}})
		}
	}
	if err != nil {
		done()
		return nil, err
	}
	m := c.newMemory(handle, len(host), counted, options)
	m.host = host
	return m, nil
}
