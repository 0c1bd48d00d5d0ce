package algo_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
)

func TestMap(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		property(t, c, func(t *rapid.T) {
			xs := drawValues[uint64](t, drawLength[uint32](t, c))
			ys, a := drawValues[uint32](t, len(xs)), rapid.Uint64().Draw(t, "a")
			x, y, want := frame(t, c, xs), frame(t, c, ys), make([]uint64, len(xs))
			for i := range want {
				ys[i] |= 1
				want[i] = a*xs[i]/uint64(ys[i]) + uint64(i)
			}
			check(t, algo.Map(t.Context(), c.Queue(), y.Buffer, "n | 1", algo.In("n", y.Buffer)))
			check(t, algo.Map(t.Context(), c.Queue(), x.Buffer, "a*x/out + i", algo.Const("a", a), algo.In("x", x.Buffer), algo.In("out", y.Buffer)))
			x.holds(t, want)
			y.holds(t, ys)
		})
	})
}
