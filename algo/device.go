package algo

import (
	"context"
	"errors"

	"github.com/gocl/gocl/cl"
)

// A path is a way to run the kernels. kernels/common.cl says what each field asks of a device.
type path struct{ chunks, ptx, lookBack bool }

var (
	portable = path{}
	cpu      = path{chunks: true}
	tuned    = path{ptx: true, lookBack: true}
)

// A device is what the algorithms know of one.
type device struct {
	path
	units, localMemory, memory int
	doubles                    bool
	largeCache                 bool // it holds several tiles for each compute unit
}

// What the portable kernels need. Devices with less get those for CPUs.
const (
	portableThreads = 256
	portableLocal   = 32 << 10
)

func (s *state) device(ctx context.Context, d *cl.Device) (*device, error) {
	known, _ := s.devices.Load(d)
	if dev, ok := known.(*device); ok {
		return dev, nil
	}
	info := d.Info()
	dev := &device{portable, info.MaxComputeUnits, info.LocalMemSize, info.GlobalMemSize, info.DoubleFPConfig != 0, generation(d) >= 9}
	switch {
	case d.Type()&cl.CPU != 0 || info.MaxWorkGroupSize < portableThreads || info.LocalMemSize < portableLocal:
		dev.path = cpu
	case generation(d) >= 7: // from which NVIDIA promises progress to every work-item that has started
		_, err := s.programs.get(ctx, d, recipe{file: "probe.cl", shape: shape{path: tuned, threads: 32}})
		if _, refused := errors.AsType[*cl.BuildError](err); err != nil && !refused {
			return nil, err
		}
		if err == nil {
			dev.path = tuned
		}
	}
	known, _ = s.devices.LoadOrStore(d, dev)
	dev, _ = known.(*device)
	return dev, nil
}

// generation returns the major compute capability of an NVIDIA GPU, and 0 for other devices.
func generation(d *cl.Device) int {
	for _, p := range d.Properties() {
		if major, ok := p.Value.(int); ok && p.Name == "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV" {
			return major
		}
	}
	return 0
}

// A shape is the work-groups of a program: each has threads work-items, and a tile of so many rows.
type shape struct {
	path
	threads, rows int
	ahead         int // how far ahead to prefetch, in bytes
}

// A tuning gives the tiles of an algorithm for 32-bit elements. Wider ones get fewer rows.
type tuning struct{ threads, rows, aheadPerUnit, portableRows int }

// These are the best of those measured on an H100 and an H200. The sort's just fit two work-groups in the
// registers of a compute unit.
var (
	streamTuning   = tuning{256, 4, 0, 4}
	scanTuning     = tuning{512, 16, 64 << 10, 4}
	twoPassTuning  = tuning{256, 8, 0, 4}
	filterTuning   = tuning{256, 16, 96 << 10, 4}
	sortTuning     = tuning{384, 20, 32 << 10, 8}
	pairsTuning    = tuning{384, 20, 0, 8}
	binCountTuning = tuning{256, 2, 0, 2}
	binSliceTuning = tuning{512, 2, 0, 2}
)

func (d *device) shape(t tuning, elementSize int) shape {
	words := max(1, elementSize/4)
	switch {
	case d.chunks:
		return shape{d.path, 1, 1, 0}
	case d.ptx:
		return shape{d.path, t.threads, t.rows / words, t.aheadPerUnit * d.units * digit(d.largeCache)}
	}
	return shape{d.path, portableThreads, t.portableRows / words, 0}
}

// quadTile returns the elements in a tile whose rows are quads.
func (s shape) quadTile() int { return 4 * s.threads * s.rows }

// A split cuts elements into a chunk for each work-group.
type split struct{ groups, chunk int }

// split returns a few chunks for each compute unit, so that all stay busy to the end.
func (d *device) split(s shape, n int) split {
	const perGPUUnit, perCPUUnit, leastCPUChunk = 8, 4, 1 << 15
	unit, most := s.quadTile(), perGPUUnit*d.units
	if d.chunks {
		unit, most = leastCPUChunk, perCPUUnit*d.units
	}
	chunk := unit * max(1, ceilDiv(ceilDiv(n, unit), most))
	return split{max(1, ceilDiv(n, chunk)), chunk}
}

// tiles returns a chunk for each tile.
func tiles(n, tile int) split { return split{ceilDiv(n, tile), tile} }
