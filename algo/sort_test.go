package algo_test

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

func drawOrder[K algo.Number](t *rapid.T, keys []K) (opts []algo.SortOption, order []int) {
	sign := 1
	if rapid.Bool().Draw(t, "descending") {
		opts, sign = []algo.SortOption{algo.Descending}, -1
	}
	for i := range keys {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(sign*cmp.Compare(keys[a], keys[b]), a-b) })
	return opts, order
}

func permuted[T any](s []T, order []int) (out []T) {
	for _, i := range order {
		out = append(out, s[i])
	}
	return out
}

func testSort[K algo.Number](t *testing.T, c *cl.Context) {
	property(t, c, func(t *rapid.T) {
		keys := drawValues[K](t, drawLength[K](t, c))
		b := frame(t, c, keys)
		opts, order := drawOrder(t, keys)
		check(t, algo.Sort(t.Context(), c.Queue(), b.Buffer, opts...))
		b.holds(t, permuted(keys, order))
	})
}

func testPairs[K algo.Number, V any](t *testing.T, c *cl.Context, value func(i int) V) {
	property(t, c, func(t *rapid.T) {
		keys := drawValues[K](t, drawLength[K](t, c))
		values := make([]V, len(keys))
		for i := range values {
			values[i] = value(i)
		}
		k, v := frame(t, c, keys), frame(t, c, values)
		opts, order := drawOrder(t, keys)
		check(t, algo.SortPairs(t.Context(), c.Queue(), k.Buffer, v.Buffer, opts...))
		k.holds(t, permuted(keys, order))
		v.holds(t, permuted(values, order))
	})
}

func TestSort(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		testSort[uint32](t, c)
		testSort[int32](t, c)
		testSort[float32](t, c)
		testSort[time.Duration](t, c)
		testSort[uint64](t, c)
	})
}

func TestSortPairs(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		testPairs[uint32](t, c, func(i int) int32 { return int32(i) })
		testPairs[int32](t, c, func(i int) [3]int16 { return [3]int16{int16(i), 7, int16(i >> 8)} })
		testPairs[float64](t, c, func(i int) uint8 { return uint8(i) })
		testPairs[float32](t, c, func(i int) float64 { return float64(i) })
	})
}

// A race shows as an error that moves, so large inputs run many times, on the device's own path.
// GOCL_TEST_REPEAT sets how many.
func TestLargeInputsRepeatedly(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		n, ctx, q := 1<<20+12345, t.Context(), c.Queue()
		switch {
		case isSimulator(c):
			n = 3000
		case algo.Paths(c)[0] == "tuned":
			n <<= 6
		}
		var b [4]*cl.Buffer[uint32]
		for i := range b {
			b[i] = cltest.Buffer(t, c, make([]uint32, n))
		}
		keys, places, old, out := b[0], b[1], b[2], b[3]
		wrong := cltest.Buffer(t, c, []int32{0})
		sorted := cltest.Kernel(t, c, `kernel void k(global uint *keys, global uint *places, global uint *old, global uint *same, uint n, global int *wrong) {
			uint i = get_global_id(0);
			if (i < n && (old[places[i]] != keys[i] || same[i] != keys[i] ||
				i && upsample(keys[i - 1], places[i - 1]) >= upsample(keys[i], places[i]))) atomic_inc(wrong);
		}`, "k")
		summed := cltest.Kernel(t, c, `kernel void k(global uint *sums, global uint *in, uint n, global int *wrong) {
			uint i = get_global_id(0);
			if (i < n && sums[i] != (i ? sums[i - 1] : 0) + in[i]) atomic_inc(wrong);
		}`, "k")
		repeat, _ := strconv.Atoi(cmp.Or(os.Getenv("GOCL_TEST_REPEAT"), "2"))
		for round := range repeat {
			check(t, errors.Join(
				algo.Uniform(ctx, q, old, uint64(round)),
				algo.Map(ctx, q, old, "x >> by", algo.In("x", old), algo.Const("by", int32(round%4*9))),
				algo.Map(ctx, q, places, "i"), testenv.Err(keys.CopyFrom(q, old)), testenv.Err(out.CopyFrom(q, old)),
				algo.SortPairs(ctx, q, keys, places), algo.Sort(ctx, q, out),
				q.Launch(sorted, cl.Range(n).Padded(), keys, places, old, out, n, wrong),
				algo.InclusiveSum(ctx, q, out, old), q.Launch(summed, cl.Range(n).Padded(), out, old, n, wrong),
				algo.Map(ctx, q, places, "i"),
			))
			kept := must(out.Slice(0, must(algo.Filter(ctx, q, out, places, "x % 3 == 0"))))
			check(t, algo.Map(ctx, q, kept, "x != 3 * i", algo.In("x", kept)))
			if bad, misplaced := cltest.Read(t, wrong)[0], must(algo.Sum(ctx, q, kept)); bad != 0 || misplaced != 0 || kept.Len() != (n+2)/3 {
				t.Fatalf("round %d: %d are wrong, and the filter kept %d with %d misplaced", round, bad, kept.Len(), misplaced)
			}
		}
	})
}

// The longest input needs 24 GiB and a fast device. Others check a refusal just past it, if they can
// make such a buffer.
func TestLengthLimit(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		ctx, q, b := t.Context(), c.Queue(), must(cl.NewBuffer[uint32](c, algo.MaxLen+1, cl.Uninitialized))
		defer b.Close()
		fails(t, algo.Sort(ctx, q, b), "2147483648 elements", "limit is 2147483647")
		if algo.Paths(c)[0] != "tuned" || c.Devices()[0].Info().GlobalMemSize < 24<<30 {
			return
		}
		longest := must(b.Slice(1, b.Len()))
		check(t, errors.Join(algo.Map(ctx, q, longest, "0x7ffffffe - i"), algo.Sort(ctx, q, longest)))
		last := must(algo.MaxIndex(ctx, q, longest))
		check(t, errors.Join(algo.Map(ctx, q, longest, "x == i", algo.In("x", longest)), algo.InclusiveSum(ctx, q, longest, longest)))
		if right := must(longest.Get(ctx, q, last)); right != algo.MaxLen || last != algo.MaxLen-1 {
			t.Errorf("%d keys are in place, and the greatest is at %d", right, last)
		}
	}, func(d *cl.Device) bool { return d.Info().MaxMemAllocSize >= 4*(algo.MaxLen+1) })
}
