package sample

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func load(t testing.TB, c *cl.Context) *SampleKernels {
	t.Helper()
	k, err := LoadSampleKernels(t.Context(), c)
	testenv.Check(t, err)
	t.Cleanup(func() { _ = k.Close() })
	return k
}

func run(t *testing.T, test func(t *testing.T, c *cl.Context, k *SampleKernels)) {
	t.Helper()
	cltest.Run(t, func(t *testing.T, c *cl.Context) { test(t, c, load(t, c)) })
}

func Example() {
	ctx := context.Background()
	c, err := cl.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	kernels := testenv.Must(LoadSampleKernels(ctx, c))
	values := []int32{1, 2, 3}
	b := testenv.Must(cl.BufferOf(c, values))
	fmt.Println(kernels.ScaleInt(c.Queue(), cl.Range(b.Len()), b, 10), b.Read(ctx, c.Queue(), values), values)
	// Output: <nil> <nil> [10 20 30]
}

var body = Body{
	Kind: -1, Position: cl.Vec3[float32]{2: 2}, Mass: 3, Length: 4,
	Moons: [3]Moon{1: {Orbit: cl.Vec2[float32]{1: 7}}, 2: {Id: 5, Phase: 6}}, Grid: [2][3]int32{1: {2: 8}},
	AtX: 9, AtY: -10, Mode: ModeForward, Range: [2]BodyRange{1: {Low: 12, High: 1 << 40}}, Seen: 14, Type: -15, Wide: 16, Wide2: 17,
}

func TestStructs(t *testing.T) {
	run(t, func(t *testing.T, c *cl.Context, k *SampleKernels) {
		out := cltest.Buffer(t, c, make([]float32, 17))
		testenv.Check(t, k.Flatten(c.Queue(), cl.Range(1), body, out))
		testenv.Equal(t, cltest.Read(t, out), []float32{-1, 2, 3, 4, 5, 6, 7, 8, 9, -10, 1 << 20, 12, 1 << 40, 14, -15, 16, 17})

		bodies := cltest.Buffer(t, c, []Body{body, body})
		pixels := cltest.Buffer(t, c, []PackedPixel{{Count: 1, Color: [4]float32{3: 10}}, {Count: 2, Color: [4]float32{3: 20}}})
		matrices := cltest.Buffer(t, c, [][2][2]float32{{1: {100}}, {1: {200}}})
		done, err := k.StartAdvance(c.Queue(), cl.Range(2), bodies, ModeBack, pixels, matrices)
		testenv.Check(t, err)
		testenv.Check(t, done.Wait(t.Context()))
		want := []Body{body, body}
		want[0].Mode, want[0].Mass, want[1].Mode, want[1].Mass = ModeBack, 111, ModeBack, 222
		testenv.Equal(t, cltest.Read(t, bodies), want)
	})
}

func TestNames(t *testing.T) {
	run(t, func(t *testing.T, c *cl.Context, k *SampleKernels) {
		q, one := c.Queue(), cl.Range(1)
		out := cltest.Buffer(t, c, make([]int64, 16))
		testenv.Check(t, k.Names(q, one, out, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, cl.Vec4[int32]{3: 15}, cl.Vec3[float32]{2: 16}))
		testenv.Equal(t, cltest.Read(t, out), []int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16})

		ints, floats := cltest.Buffer(t, c, []int32{0}), cltest.Buffer(t, c, []float32{0.5})
		testenv.Check(t, k.CloseKernel(q, one, ints))
		testenv.Check(t, k.AddOne(q, one, ints))
		testenv.Check(t, k.AddOneKernel(q, one, floats))
		testenv.Equal(t, cltest.Read(t, ints), []int32{107})
		testenv.Equal(t, cltest.Read(t, floats), []float32{1.5})
	})
}

func TestLocalAndUntypedMemory(t *testing.T) {
	run(t, func(t *testing.T, c *cl.Context, k *SampleKernels) {
		values := cltest.Buffer(t, c, []int32{10, 20, 30, 40})
		testenv.Check(t, k.Reverse(c.Queue(), cl.Range(4).Group(4), values, 4, 4, cltest.Buffer(t, c, []byte{1, 2, 3, 4})))
		testenv.Equal(t, cltest.Read(t, values), []int32{41, 32, 23, 14})
	})
}

func TestImageAndSampler(t *testing.T) {
	run(t, func(t *testing.T, c *cl.Context, k *SampleKernels) {
		picture := image.NewRGBA(image.Rect(0, 0, 2, 2))
		picture.Set(1, 1, color.RGBA{R: 255, A: 255})
		m, sampler := testenv.Must(cl.ImageOf(c, picture)), testenv.Must(c.NewSampler(cl.SamplerConfig{}))
		defer m.Close()
		defer sampler.Close()
		out := cltest.Buffer(t, c, make([]cl.Vec4[float32], 1))
		testenv.Check(t, k.Pick(c.Queue(), cl.Range(1), m, sampler, cl.Vec2[int32]{1, 1}, out))
		testenv.Equal(t, cltest.Read(t, out), []cl.Vec4[float32]{{1, 0, 0, 1}})
	})
}

// A macro stands in for a device whose types differ.
func TestOtherLayoutFailsAtLoad(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		_, err := LoadSampleKernels(t.Context(), c, cl.Define("SAMPLE_TAGGED", true))
		testenv.Fails(t, err, "the layout differs on this device", "struct moon.phase is at offset 1")
		_, err = LoadSampleKernels(t.Context(), c, cl.Define("SAMPLE_WIDE", true))
		testenv.Fails(t, err, "sample: load kernel add_one: it takes (global long)", "generated for (global float)")
	})
}

// BenchmarkCall sets a generated method beside Launch. An empty range leaves out the driver's time.
func BenchmarkCall(b *testing.B) {
	c := cltest.NewContext(b, cltest.Devices(b)[0])
	k, q, values := load(b, c), c.Queue(), cltest.Buffer(b, c, []int32{1})
	plain := testenv.Must(k.Program().Kernel("scale_int"))
	for _, n := range []int{0, 1} {
		w := cl.Range(n)
		for name, call := range map[string]func() error{
			"generated": func() error { return k.ScaleInt(q, w, values, 1000) },
			"Launch":    func() error { return q.Launch(plain, w, values, int32(1000)) },
		} {
			b.Run(fmt.Sprintf("items=%d/%s", n, name), func(b *testing.B) {
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					testenv.Check(b, call())
					if i%256 == 0 {
						testenv.Check(b, q.Finish(b.Context()))
					}
				}
			})
		}
	}
}
