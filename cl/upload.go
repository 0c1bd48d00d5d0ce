package cl

import (
	"context"
	"time"

	"github.com/gocl/gocl/internal/box"
)

// newCopy returns a buffer that holds data, if there is any.
func (c *core) newCopy(size int, options MemOption, data []byte) (*memory, error) {
	defer c.traceUpload("write buffer", len(data))()
	switch {
	case options&SharedVirtual != 0:
		return c.newSharedMemory(size, options, data)
	case len(data) == 0 || !c.uploadsByTransfer(size, options):
		return c.newBufferMemory(size, options, data, len(data) == 0)
	}
	m, err := c.newBufferMemory(size, options, nil, false)
	if err != nil {
		return nil, err
	}
	row := box.Size{size, 1, 1}
	all := region{mem: m, size: row, pitch: row.Tight(), unit: 1}
	return m, all.upload(data, row.Tight())
}

// upload gives new memory its contents, or closes it.
func (r *region) upload(data []byte, pitch box.Pitch) error {
	t := transfer{region: *r, dir: toDevice, host: data, hostPitch: pitch}
	err := t.copy(context.Background(), r.mem.core.devices[0])
	if err != nil {
		r.mem.close()
	}
	return err
}

func (c *core) traceUpload(name string, bytes int) (done func()) {
	if c.uploads == nil || bytes == 0 {
		return func() {}
	}
	start := time.Now()
	return func() { c.uploads.Span(name, start, time.Since(start), bytes) }
}

// uploadsByTransfer reports whether new memory gets its contents from a transfer instead of at creation,
// which also lets a spare serve.
func (c *core) uploadsByTransfer(size int, options MemOption) bool {
	switch d := c.devices[0]; {
	case options&Pinned != 0 || options.checkHost(false, true) != nil:
		return false
	case d.isDiscrete(): // its driver would keep a copy on the host, and upload that in the first launch
		return true
	case d.isRemote(): // creating and releasing are round trips
		return true
	}
	// Fresh pages cost ten times a copy, but a transfer would wait for the kernels that occupy a CPU's cores.
	return size >= max(spareSize, c.quirks.RecyclesBelow) && !c.isPlatformBusy(nil)
}

// spareSize is the size from which fresh pages of the host cost more than a command.
const spareSize = 256 << 10
