//go:build !race

package sample

import (
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

// The test driver allocates, and so does sync.Pool under the race detector.
func TestCallsAllocateNothing(t *testing.T) {
	testenv.InChild(t, func() {
		run(t, func(t *testing.T, c *cl.Context, k *SampleKernels) {
			q, b := c.Queue(), body
			ints, out := cltest.Buffer(t, c, make([]int32, 4)), cltest.Buffer(t, c, make([]float32, 17))
			calls := func() {
				b.Mass++
				testenv.Check(t, k.Flatten(q, cl.Range(1), b, out))
				testenv.Check(t, k.ScaleInt(q, cl.Range(1), ints, int32(b.Mass)+1000))
				testenv.Check(t, k.Reverse(q, cl.Range(4).Group(4), ints, 4, 4, out))
			}
			calls()
			testenv.Check(t, q.Finish(t.Context()))
			if n := testing.AllocsPerRun(100, calls); n > 0 {
				t.Errorf("%v allocations", n)
			}
			testenv.Equal(t, cltest.Read(t, out)[2:3], []float32{b.Mass})
		})
	}, "GOCL_TEST_DRIVER=off")
}
