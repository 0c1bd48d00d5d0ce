package algo_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

// drawExact returns any integers, or floats whose sums need no rounding.
func drawExact[T algo.Number](t *rapid.T, n int) []T {
	if T(1)/2 == 0 {
		return drawValues[T](t, n)
	}
	values := make([]T, n)
	for i, v := range drawValues[uint32](t, n) {
		values[i] = T(int(v%9)-4) / 2
	}
	return values
}

func running[T algo.Number](values []T, identity T, inclusive bool, op func(a, b T) T) (out []T, total T) {
	total = identity
	for _, v := range values {
		next := op(total, v)
		if inclusive {
			total = next
		}
		out, total = append(out, total), next
	}
	return out, total
}

type scanFunc[T algo.Number] func(context.Context, *cl.Queue, *cl.Buffer[T], *cl.Buffer[T]) error

func checkScan[T algo.Number](t *rapid.T, c *cl.Context, values []T, identity T, op func(a, b T) T, exclusive, inclusive scanFunc[T]) {
	src, scan, isInclusive := frame(t, c, values), exclusive, rapid.Bool().Draw(t, "inclusive")
	dst := src
	if !rapid.Bool().Draw(t, "in place") {
		dst = frame(t, c, make([]T, len(values)))
	}
	if isInclusive {
		scan = inclusive
	}
	check(t, scan(t.Context(), c.Queue(), dst.Buffer, src.Buffer))
	want, _ := running(values, identity, isInclusive, op)
	dst.holds(t, want)
}

func testSums[T algo.Number](t *testing.T, c *cl.Context) {
	add := func(a, b T) T { return a + b }
	property(t, c, func(t *rapid.T) {
		xs := drawExact[T](t, drawLength[T](t, c))
		x, result := frame(t, c, xs), frame(t, c, []T{1})
		_, want := running(xs, 0, true, add)
		testenv.Equal(t, []T{must(algo.Sum(t.Context(), c.Queue(), x.Buffer))}, []T{want})
		check(t, algo.SumInto(t.Context(), c.Queue(), result.Buffer, x.Buffer))
		result.holds(t, []T{want})
		checkScan(t, c, xs, 0, add, algo.ExclusiveSum, algo.InclusiveSum)
	})
}

func testDot[T algo.Number](t *testing.T, c *cl.Context) {
	property(t, c, func(t *rapid.T) {
		xs := drawExact[T](t, drawLength[T](t, c))
		ys := drawExact[T](t, len(xs))
		x, y, result := frame(t, c, xs), frame(t, c, ys), frame(t, c, []T{1})
		var want T
		for i := range xs {
			want += xs[i] * ys[i]
		}
		testenv.Equal(t, []T{must(algo.Dot(t.Context(), c.Queue(), x.Buffer, y.Buffer))}, []T{want})
		check(t, algo.DotInto(t.Context(), c.Queue(), result.Buffer, x.Buffer, y.Buffer))
		result.holds(t, []T{want})
	})
}

func TestSumsAndDotProducts(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		testSums[int32](t, c)
		testSums[uint64](t, c)
		testSums[float32](t, c)
		testDot[int32](t, c)
		testDot[float64](t, c)
	})
}

// The operator composes the functions x·hi + lo, which is associative but not commutative.
func TestOwnOperator(t *testing.T) {
	op := algo.Op[uint64]{Expr: "upsample((uint)(a >> 32) * (uint)(b >> 32), // slopes\n(uint)a * (uint)(b >> 32) + (uint)b)", Identity: 1 << 32}
	compose := func(a, b uint64) uint64 { return (a>>32)*(b>>32)<<32 | uint64(uint32(a)*uint32(b>>32)+uint32(b)) }
	with := func(scan func(context.Context, *cl.Queue, *cl.Buffer[uint64], *cl.Buffer[uint64], algo.Op[uint64]) error) scanFunc[uint64] {
		return func(ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[uint64]) error {
			return scan(ctx, q, dst, src, op)
		}
	}
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		property(t, c, func(t *rapid.T) {
			xs := drawValues[uint64](t, drawLength[uint64](t, c))
			for i := range xs {
				xs[i] |= 1 << 32 // an even slope would make it forget
			}
			x, result := frame(t, c, xs), frame(t, c, []uint64{0})
			_, want := running(xs, op.Identity, true, compose)
			testenv.Equal(t, []uint64{must(algo.Reduce(t.Context(), c.Queue(), x.Buffer, op))}, []uint64{want})
			check(t, algo.ReduceInto(t.Context(), c.Queue(), result.Buffer, x.Buffer, op))
			result.holds(t, []uint64{want})
			checkScan(t, c, xs, op.Identity, compose, with(algo.ExclusiveScan), with(algo.InclusiveScan))
		})
	})
}

func TestFloatResultsRepeatAndAreAccurate(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		n, ctx, q := 1<<21+5, t.Context(), c.Queue()
		if isSimulator(c) {
			n = 5000
		}
		whole, sums := cltest.Buffer(t, c, make([]float32, n+3)), cltest.Buffer(t, c, make([]float32, n))
		var first []float32
		for at := range 3 {
			b := must(whole.Slice(at, at+n))
			check(t, errors.Join(algo.Uniform(ctx, q, b, 1), algo.InclusiveSum(ctx, q, sums, b)))
			got, exact := append(cltest.Read(t, sums), must(algo.Sum(ctx, q, b))), 0.0
			for _, v := range cltest.Read(t, b) {
				exact += float64(v)
			}
			if first == nil {
				first = got
			}
			if testenv.Equal(t, got, first); max(math.Abs(float64(got[n])-exact), math.Abs(float64(got[n-1])-exact)) > 2e-6*exact {
				t.Errorf("got %v, want %v", got[n-1:], exact)
			}
		}
	})
}

func testExtremes[T algo.Number](t *testing.T, c *cl.Context) {
	property(t, c, func(t *rapid.T) {
		xs := drawValues[T](t, 1+drawLength[T](t, c))
		if rapid.Bool().Draw(t, "no NaN") {
			xs = append(slices.DeleteFunc(xs, func(v T) bool { return math.IsNaN(float64(v)) }), 0)
		}
		x, result, ctx, q := frame(t, c, xs), frame(t, c, []T{1}), t.Context(), c.Queue()
		want, value, index, into := slices.Min(xs), algo.Min[T], algo.MinIndex[T], algo.MinInto[T]
		if rapid.Bool().Draw(t, "maximum") {
			want, value, index, into = slices.Max(xs), algo.Max[T], algo.MaxIndex[T], algo.MaxInto[T]
		}
		at := slices.IndexFunc(xs, func(v T) bool {
			return math.IsNaN(float64(v)) || v == want && math.Signbit(float64(v)) == math.Signbit(float64(want))
		})
		testenv.Equal(t, []int{must(index(ctx, q, x.Buffer))}, []int{at})
		testenv.Equal(t, encode([]T{must(value(ctx, q, x.Buffer))}), encode(xs[at:at+1]))
		check(t, into(ctx, q, result.Buffer, x.Buffer))
		result.holds(t, xs[at:at+1])
	})
}

func TestMinAndMax(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		testExtremes[float32](t, c)
		testExtremes[int64](t, c)
	})
}

func testFilter[T algo.Number](t *testing.T, c *cl.Context) {
	property(t, c, func(t *rapid.T) {
		xs := drawValues[T](t, drawLength[T](t, c))
		limit, every := drawValues[T](t, 1)[0], rapid.SampledFrom([]int{1, 3, 50_000}).Draw(t, "every")
		var want []T
		for i, x := range xs {
			if x >= limit && i%every == 0 {
				want = append(want, x)
			}
		}
		dst := frame(t, c, drawValues[T](t, len(xs)+2))
		n, err := algo.Filter(t.Context(), c.Queue(), dst.Buffer, frame(t, c, xs).Buffer, "x >= limit && i % T == 0",
			algo.Const("limit", limit), algo.Const("T", int32(every)))
		if check(t, err); n != len(want) {
			t.Fatalf("kept %d, want %d", n, len(want))
		}
		dst.holds(t, want)
	})
}

func TestFilter(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		testFilter[int32](t, c)
		testFilter[float64](t, c)
	})
}

func TestFilterOfRareElements(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		n := 200<<14 + 5
		if isSimulator(c) {
			n = 10_000
		}
		src, dst := cltest.Buffer(t, c, make([]uint32, n)), cltest.Buffer(t, c, make([]uint32, n))
		check(t, algo.Map(t.Context(), c.Queue(), src, "i"))
		for _, step := range []int{n, n/2 - 3, n/7 + 1, 40_009} {
			var want []uint32
			for x := 3; x < n; x += step {
				want = append(want, uint32(x))
			}
			kept := must(algo.Filter(t.Context(), c.Queue(), dst, src, "x % every == 3", algo.Const("every", uint32(step))))
			testenv.Equal(t, cltest.Read(t, must(dst.Slice(0, kept))), want)
		}
	})
}
