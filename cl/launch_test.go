package cl_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestVectorAdd(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		n := scaled(c, 1_444_477)
		a := cltest.Buffer(t, c, series[float32](n, func(i int) int { return i }))
		b := cltest.Buffer(t, c, series[float32](n, func(i int) int { return 3 * i }))
		sum := zeros[float32](t, c, n)
		check(t, c.Queue().Launch(basic(t, c, "add"), cl.Range(n).Padded(), a, b, sum, n))
		equal(t, cltest.Read(t, sum), series[float32](n, func(i int) int { return 4 * i }))
	})
}

func TestGoroutinesShareAKernel(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := basic(t, c, "set")
		together(8, func(g int) {
			q, b := c.Queue(), must(cl.NewBuffer[int32](c, 4))
			defer b.Close()
			if g%2 == 1 {
				q = must(c.NewQueue(c.Devices()[0]))
				defer q.Close()
			}
			for i := range 200 {
				want := int32(1000*g + i)
				err := q.Launch(k, cl.Range(4), b, want)
				if got, getErr := b.Get(t.Context(), q, i%4); err != nil || getErr != nil || got != want {
					t.Errorf("got %d, want %d: %v, %v", got, want, err, getErr)
					return
				}
			}
		})
	})
}

func TestNewBufferAtAnOldAddress(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := basic(t, c, "plus")
		for i := range 1000 {
			b := must(cl.NewBuffer[int32](c, 2))
			if i%2 == 1 {
				must(b.Raw()) // so that it is released, and not kept for reuse
			}
			check(t, c.Queue().Launch(k, cl.Range(2), b, 7))
			equal(t, cltest.Read(t, b), []int32{7, 7})
			check(t, b.Close())
		}
	})
}

func TestLaunchAllocatesNothing(t *testing.T) {
	testenv.InChild(t, func() {
		cltest.Run(t, func(t *testing.T, c *cl.Context) {
			k := cltest.Kernel(t, c, `typedef struct { float4 v; int n[4]; } S;
				kernel void k(global float *a, local int *l, long n, float f, float4 v, S s) { a[0] = n + f + v.y + s.n[1]; }`, "k")
			type s struct {
				V cl.Vec4[float32]
				N [4]int32
			}
			buffers, i := []*cl.Buffer[float32]{zeros[float32](t, c, 1), zeros[float32](t, c, 1)}, 1000
			launch := func() {
				i++
				if err := c.Queue().Launch(k, cl.Range(1+i%2/2).Group(1), buffers[i%2], cl.Local[int32](1+i%3), i, float64(i),
					cl.Vec4[float32]{1: float32(i)}, s{N: [4]int32{1: int32(i)}}); err != nil {
					t.Fatal(err)
				}
			}
			for range 2 {
				launch()
				launch()
				check(t, c.Queue().Finish(t.Context()))
			}
			// The race detector makes sync.Pool drop a quarter of what it is given.
			if allocs := testing.AllocsPerRun(200, launch); allocs > 0 && !raceDetector {
				t.Errorf("%v allocations", allocs)
			}
			equal(t, cltest.Read(t, buffers[i%2]), []float32{float32(4 * i)})
		})
	}, "GOCL_TEST_DRIVER=off")
}

func TestUnchangedArgumentsAreNotSetAgain(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b := basic(t, c, "plus"), zeros[int32](t, c, 1)
		sets := countCalls(t, "clSetKernelArg")
		for _, v := range []any{1, 1, int8(1), 2, 2} {
			check(t, c.Queue().Launch(k, cl.Range(1), b, v))
		}
		if equal(t, cltest.Read(t, b), []int32{7}); sets() != 3 {
			t.Errorf("%d arguments were set", sets())
		}
	})
}

func TestNumbersArriveByValue(t *testing.T) {
	type mode int16
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, `typedef float real; typedef unsigned char byte; enum e { A = -1, B };
			kernel void k(global long *out, float f, real r, char c, byte b, short s, ushort us, int i, uint u, long l, ulong ul, enum e e) {
				long all[] = {as_int(f), as_int(r), c, b, s, us, i, u, l, ul, e};
				for (int n = 0; n < 11; n++) out[n] = all[n];
			}`, "k")
		out := zeros[int64](t, c, 11)
		bits := func(f float32) int64 { return int64(int32(math.Float32bits(f))) }
		check(t, c.Queue().Launch(k, cl.Range(1), out, 2, 0.1, -128, 255, mode(-3), uint8(9), int64(math.MinInt32), math.MaxUint32, math.MinInt64, uint64(math.MaxUint64), -1))
		equal(t, cltest.Read(t, out), []int64{bits(2), bits(0.1), -128, 255, -3, 9, math.MinInt32, math.MaxUint32, math.MinInt64, -1, -1})
		check(t, c.Queue().Launch(k, cl.Range(1), out, cl.HalfOf(-1.5), -1<<24, uint(127), 0, 0, 0, int8(-1), uintptr(1), int32(-5), 6, 0))
		equal(t, cltest.Read(t, out), []int64{bits(-1.5), bits(-1 << 24), 127, 0, 0, 0, -1, 1, -5, 6, 0})
	})
}

func TestBadArguments(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		floats, closed := zeros[float32](t, c, 4), zeros[float32](t, c, 4)
		check(t, closed.Close())
		foreign := zeros[float32](t, cltest.NewContext(t, c.Devices()...), 4)
		limit := c.Devices()[0].Info().LocalMemSize
		for _, typ := range []string{"float", "real"} {
			k := cltest.Kernel(t, c, "typedef float real; kernel void mix(global T *p, T f, uchar small, int n, local T *l) { p[0] = f; }", "mix", cl.Define("T", typ))
			good := []any{floats, 2, 3, 4, cl.Local[float32](4)}
			for _, bad := range []struct {
				at    int
				value any
				want  []any
			}{
				{2, 300, []any{"uchar small", "want uchar, got int 300"}},
				{2, -1, []any{"got int -1"}},
				{3, 2.5, []any{"int n", "want int, got float64 2.5"}},
				{3, 2.0, []any{"want int, got float64 2"}},
				{3, true, []any{"got bool"}},
				{3, "4", []any{"got string"}},
				{3, floats, []any{"want int, got *cl.Buffer[float32]"}},
				{3, cl.Vec2[int16]{}, []any{"got cl.Vec2[int16]"}},
				{1, 1<<24 + 1, []any{typ + " f", "want float, got int 16777217"}},
				{1, 1e300, []any{"want float, got float64 1e+300"}},
				{1, nil, []any{"want float, got nil"}},
				{0, 7, []any{"global " + typ + "* p", "want a buffer of float, got int"}},
				{0, new(float32), []any{"got *float32"}},
				{0, zeros[int32](t, c, 4), []any{"want a buffer of float, got *cl.Buffer[int32]"}},
				{0, zeros[cl.Vec4[float32]](t, c, 1), []any{"got *cl.Buffer[cl.Vec4[float32]]"}},
				{0, foreign, []any{"another context"}},
				{0, closed, []any{cl.ErrClosed}},
				{0, nil, []any{"want a buffer of float, got nil"}},
				{0, (*cl.Buffer[float32])(nil), []any{"is nil"}},
				{0, new(cl.Buffer[float32]), []any{"is nil"}},
				{0, &struct{ *cl.Buffer[float32] }{floats}, []any{"want a buffer"}},
				{0, cl.Local[float32](1), []any{"got cl.LocalMemory"}},
				{4, floats, []any{"want local memory of float", "cl.Local"}},
				{0, []float32{1}, []any{"got []float32: copy it to the device with cl.BufferOf"}},
				{4, cl.Local[int32](4), []any{"got local memory of 4 int32"}},
				{4, cl.Local[float32](limit/4 + 1), []any{"local " + typ + "* l", limit}},
				{4, cl.Local[float32](math.MaxInt), []any{limit}},
				{4, cl.Local[float32](-1), []any{"of -1 float32"}},
				{4, cl.Local[int](1), []any{"no fixed size"}},
				{4, cl.LocalMemory{}, []any{"cl.Local"}},
			} {
				args := slices.Clone(good)
				args[bad.at] = bad.value
				for range 2 { // what was refused once must not be remembered as good
					fails(t, c.Queue().Launch(k, cl.Range(1), args...), append(bad.want, "launch mix", fmt.Sprint("argument ", bad.at+1))...)
				}
				check(t, c.Queue().Launch(k, cl.Range(1), good...))
			}
			fails(t, c.Queue().Launch(k, cl.Range(1), good[:4]...), "launch mix", "want 5 arguments", "uchar small", "got 4")
			fails(t, c.Queue().Launch(k, cl.Range(1), append(good, 1)...), "got 6")
			fails(t, foreign.Context().Queue().Launch(k, cl.Range(1), good...), "kernel belongs to another context")
			equal(t, cltest.Read(t, floats), []float32{2, 0, 0, 0})
		}
	})
}

func TestLocalMemory(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, `kernel void reverse(global int *a, local int *x, local char *y) {
			local int fixed[256];
			int i = get_local_id(0), n = get_local_size(0);
			x[i] = fixed[i] = a[get_global_id(0)];
			barrier(CLK_LOCAL_MEM_FENCE);
			a[get_global_id(0)] = x[n - 1 - i] + fixed[n - 1 - i];
		}`, "reverse")
		b, d := cltest.Buffer(t, c, iota32(8)), c.Devices()[0]
		left := d.Info().LocalMemSize - must(k.Limits(d)).LocalMemory
		fails(t, c.Queue().Launch(k, cl.Range(8).Group(4), b, cl.Local[int32](4), cl.Local[int8](left-15)), "argument 3", raw.OUT_OF_RESOURCES)
		check(t, c.Queue().Launch(k, cl.Range(8).Group(4), b, cl.Local[int32](4), cl.Local[int8](left-32)))
		equal(t, cltest.Read(t, b), []int32{6, 4, 2, 0, 14, 12, 10, 8})
		check(t, c.Queue().Launch(k, cl.Range(8).Group(2), b, cl.Local[int32](2), cl.Local[int8](0)))
		equal(t, cltest.Read(t, b), []int32{8, 12, 0, 4, 24, 28, 16, 20})
	})
}

type body struct {
	P cl.Vec3[float32]
	M float32
	_ [12]byte
}

func TestStructs(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, `typedef struct { float3 p; float m; } body; struct pair { short a; char b; }; struct hidden;
			kernel void k(global body *all, body one, struct pair pair, global struct hidden *h, global void *v) {
				all[1] = one;
				all[1].m += pair.a + pair.b;
			}`, "k")
		type small struct {
			P [3]float32
			M float32
		}
		type pair struct {
			A int16
			B int8
		}
		all, q, one := zeros[body](t, c, 2), c.Queue(), body{P: cl.Vec3[float32]{1, 2, 3}, M: 4}
		check(t, q.Launch(k, cl.Range(1), all, one, pair{300, -1}, all, all))
		if got := cltest.Read(t, all)[1]; [3]float32(got.P[:]) != [3]float32{1, 2, 3} || got.M != 303 {
			t.Errorf("got %v", got)
		}
		fails(t, q.Launch(k, cl.Range(1), all, small{}, pair{}, all, all), "body one", "want struct of 32 bytes", "small of 16 bytes")
		fails(t, q.Launch(k, cl.Range(1), zeros[small](t, c, 4), one, pair{}, all, all), "buffer of struct of 32 bytes", "have 16 bytes")
		fails(t, q.Launch(k, cl.Range(1), zeros[float32](t, c, 16), one, pair{}, all, all), "got *cl.Buffer[float32]")
		fails(t, q.Launch(k, cl.Range(1), all, one, int32(0), all, all), "want struct of 4 bytes, got int32")
		type misaligned struct {
			M float32
			P cl.Vec3[float32]
			_ [12]byte
		}
		fails(t, q.Launch(k, cl.Range(1), all, misaligned{}, pair{}, all, all), "field P", "offset 4", "_ [12]byte")
		if got := fmt.Sprint(k); !strings.HasPrefix(got, "kernel k(global body* all, body one, struct pair pair,") {
			t.Errorf("got %s", got)
		}
		if p := k.Params()[0]; p.Resolved != "struct" || p.Size != 32 || p.Align != 16 || p.Space != "global" {
			t.Errorf("got %#v", p)
		}
	})
}

func TestElementTypes(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		type inner struct{ V cl.Vec2[float32] }
		fails(t, errOf(cl.NewBuffer[int](c, 1)), "int has no fixed size")
		fails(t, errOf(cl.NewBuffer[bool](c, 1)), "bool")
		fails(t, errOf(cl.NewBuffer[*float32](c, 1)), "pointers")
		fails(t, errOf(cl.BufferOf(c, []string{"a"})), "pointers")
		fails(t, errOf(cl.NewBuffer[[2]struct{ N uint }](c, 1)), "field N")
		fails(t, errOf(cl.NewBuffer[struct{}](c, 1)), "no size")
		fails(t, errOf(cl.NewBuffer[struct {
			A  int32
			In [2]inner
		}](c, 1)), "field In", "8 bytes")
		fails(t, errOf(cl.NewBuffer[struct {
			V cl.Vec4[float32]
			M float32
		}](c, 1)), "pads it to 32")
	})
}

func testVector[T cl.Scalar, V any](t *testing.T, c *cl.Context, scalar string, lanes int, v V) {
	k := cltest.Kernel(t, c, fmt.Sprintf(`typedef %[1]s%[2]d V;
		kernel void k(global %[1]s *out, global V *whole, char before, %[1]s%[2]d v, V w, char after) {
			vstore%[2]d(v, 0, out);
			whole[1] = w;
			out[%[2]d] = before + after;
		}`, scalar, lanes), "k")
	room := lanes + lanes%2
	out, whole := zeros[T](t, c, lanes+1), zeros[T](t, c, 2*room)
	check(t, c.Queue().Launch(k, cl.Range(1), out, whole, lanes, v, v, 1))
	want := series[T](lanes+1, func(i int) int { return i + 1 })
	equal(t, cltest.Read(t, out), want)
	equal(t, cltest.Read(t, whole)[room:][:lanes], want[:lanes])
}

func TestVectorsOfEveryWidth(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		testVector[float32](t, c, "float", 2, cl.Vec2[float32]{1, 2})
		testVector[float32](t, c, "float", 2, complex64(1+2i))
		testVector[float32](t, c, "float", 3, cl.Vec3[float32]{1, 2, 3})
		testVector[float32](t, c, "float", 3, [3]float32{1, 2, 3})
		testVector[uint8](t, c, "uchar", 3, cl.Vec3[uint8]{1, 2, 3})
		testVector[int16](t, c, "short", 4, [4]int16{1, 2, 3, 4})
		testVector[uint32](t, c, "uint", 8, cl.Vec8[uint32]{1, 2, 3, 4, 5, 6, 7, 8})
		testVector[int64](t, c, "long", 16, cl.Vec16[int64](series[int64](16, func(i int) int { return i + 1 })))
		k := cltest.Kernel(t, c, "kernel void k(float3 v) {}", "k")
		fails(t, c.Queue().Launch(k, cl.Range(1), cl.Vec4[float32]{}), "want float3")
		fails(t, c.Queue().Launch(k, cl.Range(1), cl.Vec3[int32]{}), "want float3")
		fails(t, c.Queue().Launch(k, cl.Range(1), 1.0), "want float3")
	})
}

func TestTypedefsOfEveryShape(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, `typedef float real; typedef global real *ref; typedef real row[4]; typedef half h; typedef void nothing;
			typedef float quad __attribute__((ext_vector_type(4))); typedef signed char tiny; typedef union { int i; long l; } u;
			kernel void k(ref a, global row *b, global h *c, global nothing *d, constant quad *e, tiny f, global size_t *g,
				global float (*i)[3], u j, global volatile unsigned int *l, global bool *m) {}
			kernel void none(void) {}
			#define float int // must not confuse the question`, "k", cl.WarningsAreErrors)
		var got []string
		for _, p := range k.Params() {
			got = append(got, fmt.Sprint(p.Resolved, p.Size))
		}
		equal(t, got, strings.Fields("float4 struct16 half2 opaque0 float416 char1 ulong8 struct12 struct8 uint4 uchar1"))
		check(t, must(c.Queue().Start(must(k.Program().Kernel("none")), cl.Range(1))).Wait(t.Context()))
	})
}

func TestRanges(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, `kernel void visit(global int *hits, int4 end) {
			int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
			if (x < end.x && y < end.y && z < end.z) hits[(z * 16 + y) * 16 + x]++;
		}`, "visit")
		hits := zeros[int32](t, c, 16*16*16)
		// A few shapes only: some drivers compile for each size of group.
		for _, shape := range []struct{ size, offset, group []int }{
			{size: []int{12}, offset: []int{3}}, {size: []int{13}, group: []int{4}},
			{size: []int{6, 4}, offset: []int{1, 9}, group: []int{3, 2}}, {size: []int{1, 11}},
			{size: []int{5, 3, 7}, offset: []int{0, 2, 1}},
		} {
			from, end := [3]int{}, cl.Vec4[int32]{1, 1, 1}
			copy(from[:], shape.offset)
			for d, n := range shape.size {
				end[d] = int32(from[d] + n)
			}
			must(hits.Fill(c.Queue(), 0))
			check(t, c.Queue().Launch(k, cl.Range(shape.size...).Offset(shape.offset...).Group(shape.group...).Padded(), hits, end))
			equal(t, cltest.Read(t, hits), series[int32](hits.Len(), func(i int) int {
				for d, at := range [3]int{i % 16, i / 16 % 16, i / 256} {
					if at < from[d] || at >= int(end[d]) {
						return 0
					}
				}
				return 1
			}))
		}
		for want, w := range map[string]cl.Work{
			"1 to 3 sizes": {}, "needs 1 to 3": cl.Range(1, 1, 1, 1), "negative": cl.Range(-1), "a negative value": cl.Range(1).Offset(-1),
			"as many group sizes": cl.Range(4, 4).Group(2), "use Padded": cl.Range(7).Group(2), "not between 1": cl.Range(4).Group(0),
			"too large": cl.Range(1<<40, 1<<40), "large for": cl.Range(math.MaxInt).Padded(), "for the device": cl.Range(2).Offset(math.MaxInt),
			"past the kernel's limit": cl.Range(512, 512).Group(256, 256), "event to wait for is nil": cl.Range(1).After(nil),
		} {
			fails(t, c.Queue().Launch(k, w, hits, cl.Vec4[int32]{}), "launch visit", want)
		}
	})
}

func TestNothingIsRoundedUnlessAsked(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const body = " void k(global int *a) { if (!get_global_id(0)) a[0] = get_global_size(0), a[1] = get_local_size(0); }"
		free, fixed := cltest.Kernel(t, c, "kernel"+body, "k"), cltest.Kernel(t, c, "kernel __attribute__((reqd_work_group_size(8, 1, 1)))"+body, "k")
		b := zeros[int32](t, c, 2)
		sizes := func(k *cl.Kernel, w cl.Work) []int32 {
			check(t, c.Queue().Launch(k, w, b))
			return cltest.Read(t, b)
		}
		equal(t, sizes(free, cl.Range(13))[:1], []int32{13})
		equal(t, sizes(free, cl.Range(300).Padded()), []int32{512, 256})
		equal(t, sizes(fixed, cl.Range(16)), []int32{16, 8})
		equal(t, sizes(fixed, cl.Range(17).Padded()), []int32{24, 8})
		most := min(1024, c.Devices()[0].Info().MaxWorkGroupSize)
		equal(t, sizes(free, cl.Range(most).Group(most)), []int32{int32(most), int32(most)})
		fails(t, c.Queue().Launch(fixed, cl.Range(16).Group(4), b), "requires groups of [8 1 1]")
		if l := must(fixed.Limits(c.Devices()[0])); l.RequiredGroup != [3]int{8, 1, 1} || l.MaxGroupSize < 8 {
			t.Errorf("got %+v", l)
		}
	})
}

func TestRepeatedLaunchesUseTheirOwnArguments(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, q := basic(t, c, "plus"), c.Queue()
		align := c.Devices()[0].Info().MemBaseAddrAlign / 32
		b, model := zeros[int32](t, c, 3*align), make([]int32, 3*align)
		views := []*cl.Buffer[int32]{b, must(b.Slice(align, 2*align)), must(b.Slice(2*align, 3*align)), must(b.Slice(0, 1))}
		rapid.Check(t, func(t *rapid.T) {
			gate := must(c.NewUserEvent())
			for range rapid.IntRange(1, 6).Draw(t, "launches") {
				view, v, w := rapid.SampledFrom(views).Draw(t, "view"), rapid.IntRange(-1, 1).Draw(t, "v"), cl.Range(1)
				if rapid.IntRange(0, 3).Draw(t, "held") == 0 {
					w = w.After(gate.Event)
				}
				check(t, q.Launch(k, w, view, rapid.SampledFrom([]any{v, int32(v), int8(v)}).Draw(t, "as")))
				model[view.Offset()] += int32(v)
			}
			check(t, gate.Complete())
			got := make([]int32, b.Len())
			check(t, b.Read(t.Context(), q, got))
			equal(t, got, model)
		})
	})
}

func TestBufferOutlivesItsUser(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		occupy, q := busy(t, c), c.Queue()
		out := []*cl.Buffer[int32]{zeros[int32](t, c, 1000), zeros[int32](t, c, 1000)}
		p := must(c.Build(t.Context(), basicKernels))
		k := must(p.Kernel("copy"))
		occupy(q, 200*time.Millisecond)
		closed := must(cl.BufferOf(c, iota32(1000)))
		check(t, q.Launch(k, cl.Range(1000), out[0], closed))
		check(t, q.Launch(k, cl.Range(1000), out[1], must(cl.BufferOf(c, iota32(1000)))))
		check(t, errors.Join(closed.Close(), p.Close()))
		for range 20 {
			runtime.GC()
			cltest.Buffer(t, c, make([]int32, 1000))
		}
		for _, b := range out {
			equal(t, cltest.Read(t, b), iota32(1000))
		}
		check(t, c.Close())
	})
}

func TestSyncNamesTheKernel(t *testing.T) {
	t.Setenv("GOCL_SYNC", "1")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k, b := basic(t, c, "set"), zeros[int32](t, c, 1)
		if e := must(c.Queue().Start(k, cl.Range(1), b, 1)); e.Status() != cl.Complete {
			t.Errorf("the launch is %v", e)
		}
		stop := testdriver.Override(t, faultingDevice)
		defer stop()
		fails(t, c.Queue().Launch(k, cl.Range(1), b, 1), "launch set", cl.ErrDeviceLost)
	})
}

func TestRefusalsGiveTheNextStep(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		type body struct {
			Position [4]float32
			Mass     float32
		}
		k := cltest.Kernel(t, c, "typedef struct { float4 position; float mass; } body; kernel void k(global body *b, int n) {}", "k")
		launch := func(args ...any) error { return c.Queue().Launch(k, cl.Range(1), args...) }
		bodies, right := zeros[body](t, c, 1), zeros[[8]float32](t, c, 1)
		fails(t, launch(bodies, 1), "end them with _ [12]byte")
		fails(t, launch(right, new(int)), "got *int: pass the value itself")
		check(t, right.Close())
		fails(t, launch(right, 1), cl.ErrClosed, "(global body* b): the buffer is closed")
	})
}
