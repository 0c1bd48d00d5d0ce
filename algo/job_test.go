package algo_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestBadCallsChangeNothing(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		ctx, q, values := t.Context(), c.Queue(), []int32{3, 1, 2, 0}
		b, closed := cltest.Buffer(t, c, values), cltest.Buffer(t, c, values)
		head, tail, counts := must(b.Slice(0, 3)), must(b.Slice(1, 4)), cltest.Buffer(t, c, []uint32{7})
		check(t, closed.Close())
		ended, cancel := context.WithCancel(ctx)
		cancel()
		fails(t, algo.Sort(ended, q, b), "algo: sort", context.Canceled)
		fails(t, algo.Sort(ctx, nil, b), "queue is nil")
		fails(t, algo.Sort[int32](ctx, q, nil), "keys is nil")
		fails(t, algo.Sort(ctx, q, b, 5), "unknown option")
		fails(t, algo.Sort(ctx, cltest.NewContext(t, c.Devices()...).Queue(), b), "another context")
		fails(t, algo.SortPairs(ctx, q, b, closed), "values", cl.ErrClosed)
		fails(t, algo.SortPairs(ctx, q, b, counts), "keys has 4 elements and values has 1")
		fails(t, algo.SortPairs(ctx, q, b, b), "overlap")
		fails(t, algo.ExclusiveSum(ctx, q, head, tail), "dst and src overlap")
		fails(t, algo.SumInto(ctx, q, head, b), "dst has 3 elements")
		fails(t, testenv.Err(algo.Dot(ctx, q, head, b)), "a has 3 elements and b has 4")
		fails(t, testenv.Err(algo.Min(ctx, q, must(b.Slice(0, 0)))), "empty")
		fails(t, testenv.Err(algo.Filter(ctx, q, b, b, "x")), "overlap")
		fails(t, testenv.Err(algo.Filter(ctx, q, counts, cltest.Buffer(t, c, []uint32{1}), "y", algo.In("y", b))), "Const")
		fails(t, algo.Map(ctx, q, head, "x", algo.In("x", tail)), "dst and x overlap")
		fails(t, algo.Map(ctx, q, b, "x", algo.In("x", counts)), "x has 1")
		fails(t, algo.Map(ctx, q, b, "1", algo.Arg{}), "not a name")
		fails(t, algo.Histogram(ctx, q, counts, b, 2, 1), "is empty")
		fails(t, algo.Histogram(ctx, q, counts, cltest.Buffer(t, c, []float32{1}), 0, float32(math.Inf(1))), "cannot be divided")
		testenv.Equal(t, cltest.Read(t, b), values)
		testenv.Equal(t, cltest.Read(t, counts), []uint32{7})
	})
}

func TestErrorsPointIntoTheExpression(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		b := cltest.Buffer(t, c, []float32{1})
		for expr, want := range map[string]string{
			"x + qqqq":                "algo: map: expression:1:5: use of undeclared identifier 'qqqq'",
			"x +\r\n /* ; */ x % 2":   "expression:2:12: invalid operands",
			"x +":                     `expression "x +", as float f(int i, float x): expected expression`,
			"x); } kernel void k() {": `expression:1:3: ";" has no place`,
			"x\n#include <x>":         `expression:2:1: "#"`,
			"x) + (x":                 "expression:1:2: this parenthesis was not opened",
			"sin(x":                   "expression:1:4: this parenthesis is not closed",
			"x /* open":               `"/*"`,
			" // nothing":             "empty",
			strings.Repeat("x+", 1e5): "may have 65536 bytes",
			strings.Repeat("~", 9000): "1:1001: an expression may have 1000 names, numbers and signs",
		} {
			fails(t, algo.Map(t.Context(), c.Queue(), b, expr, algo.In("x", b)), want)
		}
		fails(t, algo.Map(t.Context(), c.Queue(), b, "i", algo.In("i", b)), "name i is taken")
		fails(t, algo.Map(t.Context(), c.Queue(), b, "x", algo.In("x, int y", b)), "not a name")
		fails(t, testenv.Err(algo.Reduce(t.Context(), c.Queue(), b, algo.Op[float32]{Expr: "a + qqqq"})), "expression:1:5", raw.BUILD_PROGRAM_FAILURE)
	})
}

func TestKernelsAndScratchAreReused(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		b := cltest.Buffer(t, c, make([]uint32, 500))
		work := func() {
			check(t, errors.Join(algo.Sort(t.Context(), c.Queue(), b), algo.Map(t.Context(), c.Queue(), b, "k", algo.Const("k", rand.Uint32()))))
		}
		work()
		var made atomic.Int32
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if strings.HasPrefix(call.Name, "clCreate") {
				made.Add(1)
			}
			return call.Forward()
		})
		for range 10 {
			work()
		}
		idle := algo.IdleScratch(c)
		if c.FreeScratch(); made.Load() != 0 || idle == 0 || algo.IdleScratch(c) != 0 {
			t.Errorf("%d objects were made; of %d scratch buffers, %d are left", made.Load(), idle, algo.IdleScratch(c))
		}
	})
}

func TestTooLittleMemoryLeavesTheInput(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		keys, values := []uint32{3, 1, 2}, [][3]byte{{3}, {1}, {2}}
		for allowed := int32(0); ; allowed++ {
			k, v := cltest.Buffer(t, c, keys), cltest.Buffer(t, c, values)
			c.FreeScratch()
			var made atomic.Int32
			stop := testdriver.Override(t, func(call testdriver.Call) uintptr {
				if call.Name == "clCreateBuffer" && made.Add(1) > allowed {
					return call.Fail(raw.MEM_OBJECT_ALLOCATION_FAILURE)
				}
				return call.Forward()
			})
			err := algo.SortPairs(t.Context(), c.Queue(), k, v)
			if stop(); err == nil {
				testenv.Equal(t, cltest.Read(t, v), [][3]byte{{1}, {2}, {3}})
				return
			}
			fails(t, err, cl.ErrOutOfMemory)
			testenv.Equal(t, cltest.Read(t, k), keys)
			testenv.Equal(t, cltest.Read(t, v), values)
		}
	})
}

func TestScratchInUseServesNoOtherQueue(t *testing.T) {
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		c.FreeScratch()
		ctx, q, other, gate := t.Context(), c.Queue(), must(c.NewQueue(c.Devices()[0])), must(c.NewUserEvent())
		defer other.Close()
		a, b, empty := cltest.Buffer(t, c, []int32{1, 2, 3}), cltest.Buffer(t, c, []int32{4, 5, 6}), cltest.Buffer[int32](t, c, nil)
		must(q.Marker(gate.Event))
		check(t, errors.Join(algo.InclusiveSum(ctx, q, a, a), algo.InclusiveSum(ctx, q, empty, empty)))
		inUse := algo.IdleScratch(c)
		if check(t, algo.InclusiveSum(ctx, other, b, b)); algo.IdleScratch(c) != 2*inUse {
			t.Errorf("%d scratch buffers are in use, and the other queue made it %d", inUse, algo.IdleScratch(c))
		}
		check(t, errors.Join(gate.Complete(), other.Finish(ctx)))
		testenv.Equal(t, append(cltest.Read(t, a), cltest.Read(t, b)...), []int32{1, 3, 6, 4, 9, 15})
	})
}

func TestConcurrentCallsOnAnyQueue(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		d, n, rounds := c.Devices()[0], 70_000, 10
		if isSimulator(c) {
			n, rounds = 100, 1
		}
		queues := []*cl.Queue{c.Queue(), must(c.NewQueue(d)), must(c.NewQueue(d, cl.OutOfOrder))}
		var wg sync.WaitGroup
		for g := range 9 {
			q, b, ctx := queues[g%3], cltest.Buffer(t, c, make([]int32, n+g)), t.Context()
			wg.Go(func() {
				for range rounds {
					err := errors.Join(algo.Map(ctx, q, b, "-i"), algo.Sort(ctx, q, b, algo.Descending), algo.Sort(ctx, q, b),
						algo.Map(ctx, q, b, "x == i + 1 - n", algo.In("x", b), algo.Const("n", int32(b.Len()))))
					if right, sumErr := algo.Sum(ctx, q, b); err != nil || sumErr != nil || int(right) != b.Len() {
						t.Errorf("%d of %d are right: %v, %v", right, b.Len(), err, sumErr)
					}
				}
			})
		}
		wg.Wait()
		check(t, errors.Join(queues[1].Close(), queues[2].Close()))
	}, cl.WithQueues(cl.OutOfOrder))
}

// Oclgrind reports a race or a bad access on standard error.
func TestPortableKernelsHaveNoRaces(t *testing.T) {
	cltest.Run(t, func(t *testing.T, _ *cl.Context) {
		run := func(name string, test func(*testing.T)) (out string) {
			t.Run(name, func(t *testing.T) {
				out = testenv.InChild(t, func() { test(t) }, "OCLGRIND_DATA_RACES=1", "GOCL_TEST_PATH=portable")
			})
			return out
		}
		racy := run("control", func(t *testing.T) {
			c := cltest.NewContext(t, cltest.Devices(t)[0])
			k := cltest.Kernel(t, c, "kernel void k(global int *a) { a[0] += get_global_id(0); }", "k")
			check(t, c.Queue().Launch(k, cl.Range(2).Group(2), cltest.Buffer(t, c, []int32{0})))
		})
		out := run("kernels", func(t *testing.T) {
			for _, test := range []func(*testing.T){TestSortPairs, TestSumsAndDotProducts, TestOwnOperator, TestMinAndMax, TestFilter, TestMap, TestHistogram, TestHistogramOfCrowdedBins} {
				test(t)
			}
		})
		if !testenv.IsChild() && (!strings.Contains(racy, "data race") || strings.Contains(out, "data race") || strings.Contains(out, "Invalid")) {
			t.Errorf("a racy kernel gave:\n%s\nand the portable ones:\n%.3000s", racy, out)
		}
	}, func(d *cl.Device) bool { return d.Platform().Name() == "Oclgrind" })
}
