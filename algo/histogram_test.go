package algo_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

func testHistogram[T algo.Number](t *testing.T, c *cl.Context, drawRange func(*rapid.T, []T) (lo, hi T), bin func(x, lo, hi T, bins int) int) {
	property(t, c, func(t *rapid.T) {
		xs, bins := drawValues[T](t, drawLength[T](t, c)), rapid.SampledFrom([]int{256, 1, 7, 3000, 20_011, 65_536, 300_001}).Draw(t, "bins")
		if isSimulator(c) {
			bins = min(bins, 66_000)
		}
		lo, hi := drawRange(t, xs)
		want := make([]uint32, bins)
		for _, x := range xs {
			if x >= lo && x <= hi {
				want[bin(x, lo, hi, bins)]++
			}
		}
		counts := frame(t, c, slices.Repeat([]uint32{9}, bins))
		check(t, algo.Histogram(t.Context(), c.Queue(), counts.Buffer, frame(t, c, xs).Buffer, lo, hi))
		counts.holds(t, want)
	})
}

func testIntegerHistogram[T int32 | uint32 | int64](t *testing.T, c *cl.Context) {
	testHistogram(t, c, func(t *rapid.T, xs []T) (lo, hi T) {
		ends := drawValues[T](t, 2)
		if lo, hi = slices.Min(ends), slices.Max(ends); rapid.Bool().Draw(t, "narrow") {
			lo, hi = 5, 5+T(rapid.IntRange(0, 1000).Draw(t, "width"))
			for i := range xs {
				xs[i] %= 1100
			}
		}
		return lo, hi
	}, func(x, lo, hi T, bins int) int {
		distance := func(v T) *big.Int { return new(big.Int).SetUint64(uint64(int64(v) - int64(lo))) }
		product := new(big.Int).Mul(distance(x), big.NewInt(int64(bins)))
		return int(product.Quo(product, new(big.Int).Add(distance(hi), big.NewInt(1))).Int64())
	})
}

func TestHistogram(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		testIntegerHistogram[int32](t, c)
		testIntegerHistogram[uint32](t, c)
		testIntegerHistogram[int64](t, c)
		testHistogram(t, c, func(t *rapid.T, _ []float32) (lo, hi float32) {
			hi = rapid.SampledFrom([]float32{1, 1e10, math.MaxFloat32}).Draw(t, "hi")
			return -hi, hi
		}, func(x, lo, hi float32, bins int) int {
			return min(int((x/2-lo/2)*float32(float64(bins)/float64(hi))), bins-1)
		})
	})
}

// Bins that are a multiple of 2048 apart share a word of local memory, and overflow into each other there.
func TestHistogramOfCrowdedBins(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		n, r := 1<<20, rand.New(rand.NewPCG(1, 2))
		if isSimulator(c) {
			n = 20_000
		}
		for _, bins := range []uint32{13_001, 16_384, 32_769, 65_536} {
			for _, zeros := range []float64{0, 0.5, 0.999} {
				xs, want := make([]uint32, n), make([]uint32, bins+2048)
				for i := range xs {
					if r.Float64() >= zeros {
						xs[i] = r.Uint32N(bins) &^ 2047
					}
					want[xs[i]]++
				}
				counts := cltest.Buffer(t, c, make([]uint32, len(want))) // with room to show a stray carry
				check(t, algo.Histogram(t.Context(), c.Queue(), must(counts.Slice(0, int(bins))), cltest.Buffer(t, c, xs), 0, bins-1))
				testenv.Equal(t, cltest.Read(t, counts), want)
			}
		}
	})
}
