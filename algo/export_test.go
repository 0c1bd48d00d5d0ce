package algo

import (
	"context"

	"github.com/gocl/gocl/cl"
)

// Paths lists the ways that the kernels can run on a device. "look-back" is the tuned path without its
// PTX, which CPU runtimes can run too, since each of their threads finishes a work-group once it starts.
func Paths(c *cl.Context) []string {
	switch deviceOf(c).path {
	case tuned:
		return []string{"tuned", "portable", "cpu"}
	case cpu:
		return []string{"cpu", "portable", "look-back"}
	}
	return []string{"portable", "cpu"}
}

// Force makes a context use one of its Paths. Its device seems to have few compute units and little local
// memory, so that short inputs take every branch.
func Force(c *cl.Context, name string) {
	d := deviceOf(c)
	d.path = map[string]path{"tuned": tuned, "portable": portable, "cpu": cpu, "look-back": {lookBack: true}}[name]
	d.units, d.localMemory = 1, min(d.localMemory, portableLocal)
}

// Edges returns the lengths at which the context's kernels start a new tile or chunk.
func Edges(c *cl.Context, elementSize int) (edges []int) {
	d := deviceOf(c)
	if d.chunks {
		return []int{16, 4096, d.split(d.shape(scanTuning, elementSize), 1).chunk}
	}
	for _, t := range []tuning{streamTuning, scanTuning, twoPassTuning, filterTuning, sortTuning, binCountTuning, binSliceTuning} {
		s := d.shape(t, elementSize)
		edges = append(edges, s.threads*s.rows, s.quadTile())
	}
	return edges
}

// IdleScratch returns the number of scratch buffers that a context keeps.
func IdleScratch(c *cl.Context) int {
	s, _ := stateOf(c)
	return len(s.scratch.idle)
}

func deviceOf(c *cl.Context) *device {
	s, _ := stateOf(c)
	d, err := s.device(context.Background(), c.Devices()[0])
	if err != nil {
		panic(err)
	}
	return d
}
