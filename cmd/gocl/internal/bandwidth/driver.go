package bandwidth

import (
	"unsafe"

	"github.com/gocl/gocl/cl/raw"
)

// A driver moves data to and from the start of a buffer as a C program would. Every call blocks.
type driver struct {
	queue raw.CommandQueue
	mem   raw.Mem
}

// write also finishes the queue: a blocking write may return as soon as the driver has its own copy.
func (d driver) write(host []byte) error {
	if err := raw.EnqueueWriteBuffer(d.queue, d.mem, raw.TRUE, 0, uintptr(len(host)), unsafe.Pointer(&host[0]), 0, nil, nil); err != nil {
		return err
	}
	return raw.Finish(d.queue)
}

func (d driver) read(host []byte) error {
	return raw.EnqueueReadBuffer(d.queue, d.mem, raw.TRUE, 0, uintptr(len(host)), unsafe.Pointer(&host[0]), 0, nil, nil)
}

func (d driver) writeMapped(host []byte) error {
	return d.mapped(raw.MAP_WRITE_INVALIDATE_REGION, len(host), func(m []byte) { copy(m, host) })
}

func (d driver) readMapped(host []byte) error {
	return d.mapped(raw.MAP_READ, len(host), func(m []byte) { copy(host, m) })
}

func (d driver) mapped(flags raw.MapFlags, n int, use func([]byte)) error {
	p, err := raw.EnqueueMapBuffer(d.queue, d.mem, raw.TRUE, flags, 0, uintptr(n), 0, nil, nil)
	if err != nil {
		return err
	}
	use(unsafe.Slice((*byte)(p), n))
	if err := raw.EnqueueUnmapMemObject(d.queue, d.mem, p, 0, nil, nil); err != nil {
		return err
	}
	return raw.Finish(d.queue)
}
