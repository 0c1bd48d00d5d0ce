package cl_test

import (
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMappedMemorySeesKernels(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, ctx, k, host := c.Queue(), t.Context(), basic(t, c, "times"), make([]int32, 100)
		over := closing(t, must(cl.BufferOver(c, host)))
		for _, b := range []*cl.Buffer[int32]{zeros[int32](t, c, 100), zeros[int32](t, c, 100, cl.Pinned), over} {
			check(t, b.Map(ctx, q, cl.MapOverwrite, func(s []int32) error { copy(s, iota32(100)); return nil }))
			check(t, q.Launch(k, cl.Range(100), b, 2))
			check(t, must(b.Slice(3, 5)).Map(ctx, q, cl.MapReadWrite, func(s []int32) error {
				if equal(t, s, []int32{6, 8}); b == over && &s[0] != &host[3] {
					t.Error("the mapping is not the slice")
				}
				s[0] = -1
				return nil
			}))
			must(b.Migrate(q, cl.ToDevice, must(b.Migrate(q, cl.ToHost))))
			equal(t, cltest.Read(t, b)[2:5], []int32{4, -1, 8})

			own := errors.New("the user's own")
			if err := b.Map(ctx, q, cl.MapRead, func([]int32) error { return own }); !errors.Is(err, own) {
				t.Errorf("got %v", err)
			}
			func() {
				defer func() { _ = recover() }()
				_ = b.Map(ctx, q, cl.MapReadWrite, func(s []int32) error { s[0] = 9; panic(own) })
			}()
			equal(t, cltest.Read(t, b)[:1], []int32{9})
		}
		b := zeros[int32](t, c, 1)
		check(t, b.Map(ctx, q, cl.MapReadWrite, func(s []int32) error {
			defer func() { s[0] = 1 }()
			return c.Close()
		}))
	})
}

func TestTransferFromPinnedMemoryIsNotStaged(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		data, b := noise(8<<20, 0), zeros[byte](t, c, 8<<20)
		check(t, zeros[byte](t, c, len(data), cl.Pinned).Map(t.Context(), c.Queue(), cl.MapOverwrite, func(s []byte) error {
			copy(s, data)
			return b.Write(t.Context(), c.Queue(), s)
		}))
		if _, blocks := cl.StagingBytes(c); blocks > 0 {
			t.Error("blocks were used")
		}
		equal(t, cltest.Read(t, b), data)
	})
}

func TestMisalignedSliceIsRefusedForVectors(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, "kernel void k(global float4 *a) { a[0] += 1; }", "k")
		b := closing(t, must(cl.BufferOver(c, make([]float32, 1024)[1:5])))
		fails(t, c.Queue().Launch(k, cl.Range(1), b), "not aligned to the 16 bytes")
		fails(t, errOf(cl.Cast[float64](b)), "not aligned")
	})
}

func TestReleaseListenerRunsOnce(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		var released, unpinned atomic.Int32
		host := make([]int32, 1000)
		runtime.AddCleanup(&host[0], func(int) { unpinned.Add(1) }, 0)
		buffers := []*cl.Buffer[int32]{must(cl.BufferOver(c, host)), must(cl.NewBuffer[int32](c, 5)), must(cl.NewBuffer[int32](c, 0))}
		for _, b := range buffers {
			check(t, b.OnRelease(func() { released.Add(1) }))
			must(b.Fill(c.Queue(), 1))
		}
		check(t, c.Queue().Finish(t.Context()))
		if runtime.GC(); released.Load()+unpinned.Load() != 0 {
			t.Error("released too soon")
		}
		for _, b := range buffers {
			check(t, errors.Join(b.Close(), b.Close()))
		}
		check(t, c.Close())
		clear(buffers)
		if !testenv.Eventually(func() bool { return released.Load() == 3 && unpinned.Load() == 1 }) {
			t.Errorf("%d listeners ran, and %d slices were freed", released.Load(), unpinned.Load())
		}
	})
}

func TestAccessOptions(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, ctx, n := c.Queue(), t.Context(), 300_000
		in, out := cltest.Buffer(t, c, iota32(n), cl.ReadOnly, cl.HostNoAccess), zeros[int32](t, c, n, cl.WriteOnly, cl.HostReadOnly)
		check(t, q.Launch(basic(t, c, "copy"), cl.Range(3), out, in))
		equal(t, cltest.Read(t, out)[:5], []int32{0, 1, 2, 0, 0})
		fails(t, errOf(in.Get(ctx, q, 0)), "forbid the host to read")
		fails(t, out.Write(ctx, q, iota32(n)), "forbid the host to write")
		fails(t, out.Map(ctx, q, cl.MapReadWrite, func([]int32) error { return nil }), "forbid the host to write")
		k := cltest.Kernel(t, c, "kernel void k(global int *dst, constant int *src) { dst[0] = src[1]; }", "k")
		big := zeros[int32](t, c, min(c.Devices()[0].Info().MaxConstantBufferSize/4+1, 1<<24))
		if 4*big.Len() > c.Devices()[0].Info().MaxConstantBufferSize {
			fails(t, q.Launch(k, cl.Range(1), out, big), "constant memory")
		}
		check(t, q.Launch(k, cl.Range(1), out, must(in.Slice(0, 2))))
		equal(t, cltest.Read(t, out)[:1], []int32{1})
	})
}

func hasSVM(capability raw.DeviceSVMCapabilities) cl.Filter {
	return func(d *cl.Device) bool { return d.Info().SVMCapabilities&capability != 0 }
}

func TestSharedVirtualMemoryHoldsPointers(t *testing.T) {
	type node struct {
		Next  uint64
		Value int64
	}
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, `typedef struct { ulong next; long value; } node;
			kernel void sum(global node *n, global long *out) { for (; n; n = (global node *)n->next) out[0] += n->value++; }`, "sum")
		tail, out := cltest.Buffer(t, c, []node{{0, 100}, {0, 20}}, cl.SharedVirtual), zeros[int64](t, c, 1)
		head := zeros[node](t, c, 1, cl.SharedVirtual)
		check(t, head.Map(t.Context(), c.Queue(), cl.MapReadWrite, func(s []node) error {
			equal(t, s, []node{{}})
			s[0] = node{must(must(tail.Slice(1, 2)).Address()), 3}
			return nil
		}))
		check(t, c.Queue().Launch(k, cl.Range(1), head, out))
		equal(t, cltest.Read(t, out), []int64{23})
		equal(t, cltest.Read(t, tail), []node{{0, 100}, {0, 21}})
		fails(t, errOf(out.Address()), "SharedVirtual")
		fails(t, tail.Shared(func([]node) error { return nil }), "FineGrained")

		busy(t, c)(c.Queue(), 100*time.Millisecond)
		check(t, errors.Join(c.Queue().Launch(k, cl.Range(1), head, out), head.Close(), tail.Close()))
		equal(t, cltest.Read(t, out), []int64{48})
	}, hasSVM(raw.DEVICE_SVM_COARSE_GRAIN_BUFFER))
}

func TestViewOfSharedMemoryIsAnArgument(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		want := iota32(2048)
		b := cltest.Buffer(t, c, want, cl.SharedVirtual)
		check(t, c.Queue().Launch(basic(t, c, "set"), cl.Range(1), must(b.Slice(1024, 1025)), -1))
		want[1024] = -1
		equal(t, cltest.Read(t, b), want)
	}, hasSVM(raw.DEVICE_SVM_COARSE_GRAIN_BUFFER))
}

func TestFineGrainedMemoryNeedsNoMapping(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		b, err := cl.BufferOf(c, iota32(3), cl.FineGrained)
		if !hasSVM(raw.DEVICE_SVM_FINE_GRAIN_BUFFER)(c.Devices()[0]) {
			fails(t, err, cl.ErrUnsupported)
			return
		}
		check(t, closing(t, b).Shared(func(s []int32) error {
			s[0] = 10
			err := must(c.Queue().Start(basic(t, c, "times"), cl.Range(3), b, 2)).Wait(t.Context())
			equal(t, s, []int32{20, 2, 4})
			return err
		}))
	})
}

func TestPipes(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		p, err := cl.NewPipe[int32](c, 8)
		if !c.Devices()[0].Info().PipeSupport {
			fails(t, err, cl.ErrUnsupported, "pipes")
			return
		}
		put := cltest.Kernel(t, c, `typedef int item;
			kernel void put(write_only pipe item p) { for (int i = 0; i < 8; i++) write_pipe(p, &i); }
			kernel void get(read_only pipe int p, global int *out) { for (int i = 0, v; i < 8; i++) out[i] = read_pipe(p, &v) ? -1 : v; }`,
			"put", cl.Standard(2, 0))
		out, same := zeros[int32](t, c, 8), closing(t, must(cl.AdoptPipe[int32](c, must(closing(t, p).Raw()))))
		check(t, c.Queue().Launch(put, cl.Range(1), p))
		check(t, c.Queue().Launch(must(put.Program().Kernel("get")), cl.Range(1), same, out))
		equal(t, cltest.Read(t, out), iota32(same.Cap()))
		fails(t, c.Queue().Launch(put, cl.Range(1), closing(t, must(cl.NewPipe[float32](c, 1)))), "want a pipe of int")
		fails(t, c.Queue().Launch(put, cl.Range(1), out), "want a pipe of int")
		fails(t, errOf(cl.NewPipe[int32](c, 0)), "between 1 and")
	})
}

func TestHalvesMatchTheDevice(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, `kernel void k(global half *h, global float *f) {
			size_t i = get_global_id(0);
			vstore_half_rte(f[i], i, h);
			f[i] = vload_half(i, h);
		}`, "k")
		floats := []float32{0, 1, -2.5, 65504, 65519.9, 65520, 1e-8, 3e-8, 6e-5, 1.00048828125, 1.00146484375, float32(math.Inf(-1))}
		h, f := zeros[cl.Half](t, c, len(floats)), cltest.Buffer(t, c, floats)
		check(t, c.Queue().Launch(k, cl.Range(len(floats)), h, f))
		halves, rounded := cltest.Read(t, h), cltest.Read(t, f)
		for i, v := range floats {
			if got := cl.HalfOf(v); got != halves[i] || got.Float32() != rounded[i] {
				t.Errorf("%v gives %v, and %v on the device", v, got, halves[i])
			}
		}
	})
}
