package algo

import (
	"context"
	"errors"
	"slices"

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
	dev := &device{portable, info.MaxComputeUnits, info.LocalMemSize, info.GlobalMemSize, info.DoubleFPConfig != 0}
	switch {
	case d.Type()&cl.CPU != 0 || info.MaxWorkGroupSize < portableThreads || info.LocalMemSize < portableLocal:
		dev.path = cpu
	case schedulesFairly(d):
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

// schedulesFairly reports whether every work-item that has started is promised to make progress. NVIDIA
// says so of its GPUs from compute capability 7.
func schedulesFairly(d *cl.Device) bool {
	return slices.ContainsFunc(d.Properties(), func(p cl.Property) bool {
		major, _ := p.Value.(int)
		return p.Name == "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV" && major >= 7
	})
}

// A shape is the work-groups of a program: each has threads work-items, and a tile of so many rows.
type shape struct {
	path
	threads, rows int
}

// A tuning gives the tiles of an algorithm for 32-bit elements. Wider ones get fewer rows.
type tuning struct{ threads, rows, portableRows int }

var (
	streamTuning = tuning{256, 4, 4}
	scanTuning   = tuning{512, 8, 4}
	filterTuning = tuning{256, 8, 4}
	sortTuning   = tuning{384, 20, 8}
	pairsTuning  = tuning{384, 16, 8}
)

func (d *device) shape(t tuning, elementSize int) shape {
	words := max(1, elementSize/4)
	switch {
	case d.chunks:
		return shape{d.path, 1, 1}
	case d.ptx:
		return shape{d.path, t.threads, t.rows / words}
	}
	return shape{d.path, portableThreads, t.portableRows / words}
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
