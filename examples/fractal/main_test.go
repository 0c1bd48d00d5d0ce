package main

import (
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/examples/internal/mandelbrot"
	"github.com/gocl/gocl/examples/internal/picture"
	"github.com/gocl/gocl/internal/testenv"
	"github.com/gocl/gocl/pool"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// steps is the host's reference: the iterations after which a pixel's orbit escapes, and how far. The
// conversions keep Go from fusing operations.
//
//nolint:unconvert // see above
func steps[F float32 | float64](v mandelbrot.View, column, row int) (n int, square float64) {
	x := F(v.X) + F(F(float64(column)-float64(v.Width-1)/2)*F(v.Spacing()))
	y := F(v.Y) - F(F(float64(row)-float64(v.Height-1)/2)*F(v.Spacing()))
	var a, b, aa, bb F
	for ; n < v.Iterations && aa+bb <= 256; n++ {
		a, b = aa-bb+x, F(2*a*b)+y
		aa, bb = F(a*a), F(b*b)
	}
	return n, float64(aa + bb)
}

func checkPicture(t testenv.Fataler, m image.Image, v mandelbrot.View, double bool) {
	t.Helper()
	testenv.Equal(t, []image.Rectangle{m.Bounds()}, []image.Rectangle{image.Rect(0, 0, v.Width, v.Height)})
	orbit := steps[float32]
	if double {
		orbit = steps[float64]
	}
	for i := range v.Width * v.Height {
		x, y := i%v.Width, i/v.Width
		n, square := orbit(v, x, y)
		r, g, b, a := m.At(x, y).RGBA()
		for channel, got := range []uint32{r >> 8, g >> 8, b >> 8} {
			want := 0.0
			if square > 256 {
				smooth := max(0, float64(n)+3-math.Log2(math.Log2(square)))
				want = 255 * (0.52 + 0.48*math.Cos(2.9*math.Log2(1+smooth/12)+2.5+0.6*float64(channel)))
			}
			if math.Abs(float64(got)-want) > 0.6 || a != 0xffff {
				t.Fatalf("channel %d at %d,%d of %+v is %d, want %.1f", channel, x, y, v, got, want)
			}
		}
	}
}

func setOf(t *testing.T, n int) *pool.Set {
	set := testenv.Must(pool.NewSet(slices.Repeat(cltest.Devices(t)[:1], n)...))
	t.Cleanup(func() { testenv.Check(t, set.Close()) })
	return set
}

func TestEqualDevicesGiveTheSamePicture(t *testing.T) {
	view := mandelbrot.View{Width: tileSize + 3, Height: tileSize + 2, X: -0.7, Zoom: 0.3, Iterations: 6}
	one := testenv.Must(draw(t.Context(), setOf(t, 1), view, false, io.Discard))
	checkPicture(t, one, view, false)
	var stdout strings.Builder
	testenv.Equal(t, testenv.Must(draw(t.Context(), setOf(t, 3), view, false, &stdout)).Pix, one.Pix)

	lines, tiles := strings.Split(stdout.String(), "\n"), 0
	for _, line := range lines[1:4] {
		tiles += testenv.Must(strconv.Atoi(strings.Fields(line)[0]))
	}
	if tiles != 4 || !strings.Contains(lines[1], cltest.Devices(t)[0].Name()) || !strings.HasPrefix(lines[4], "4 ") {
		t.Errorf("got\n%s", &stdout)
	}
}

func TestViews(t *testing.T) {
	set := setOf(t, 1)
	w := testenv.Must(newPainter(t.Context(), set.Contexts()[0].Queue(), false))
	rapid.Check(t, func(t *rapid.T) {
		view := mandelbrot.View{
			Width: 8, Height: 4, Iterations: rapid.IntRange(1, 60).Draw(t, "iterations"), Zoom: rapid.Float64Range(1e-3, 1e3).Draw(t, "zoom"),
			X: rapid.Float64Range(-2, 1).Draw(t, "x"), Y: rapid.Float64Range(-1, 1).Draw(t, "y"),
		}
		m, q := image.NewRGBA(image.Rect(0, 0, view.Width, view.Height)), w.pixels.Context().Queue()
		testenv.Check(t, view.Draw(q, w.kernel, w.pixels, m.Rect))
		testenv.Check(t, testenv.Must(w.pixels.Slice(0, len(m.Pix))).Read(t.Context(), q, m.Pix))
		checkPicture(t, m, view, false)
	})
}

func TestDeepZoom(t *testing.T) {
	file := filepath.Join(t.TempDir(), "é deep.PNG")
	args := append(strings.Fields("--width 12 --height 8 --center 0,1 --zoom 1e10 --iterations 100 --output"), file)
	view := mandelbrot.View{Width: 12, Height: 8, Y: 1, Zoom: 1e10, Iterations: 100}
	var stdout strings.Builder
	testenv.Check(t, run(t.Context(), args, &stdout))
	if !strings.Contains(stdout.String(), "try --double") {
		t.Errorf("got\n%s", &stdout)
	}

	err := run(t.Context(), append(args, "--double"), io.Discard)
	if !slices.ContainsFunc(cltest.Devices(t), cl.WithExtensions("cl_khr_fp64")) {
		testenv.Fails(t, err, cl.ErrNoDevice)
		return
	}
	testenv.Check(t, err)
	checkPicture(t, testenv.Must(picture.Open(file)), view, true)
}

func TestBadOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"--width 0": "pixels", "--height -1": "pixels", "--width 1000000 --height 1000000": "pixels", "--width wide": "width",
		"--zoom 0": "--zoom", "--zoom NaN": "--zoom", "--iterations 0": "--iterations", "--iterations 9999999999": "--iterations",
		"--center 1": "X,Y", "--centre 1,2,3": "X,Y", "--center NaN,0": "X,Y", "--center 1e99,0": "X,Y",
		"--output a.txt": ".png", "--output absent/a.png": "absent", "a.png": "--output",
	} {
		testenv.Fails(t, run(t.Context(), strings.Fields(args), io.Discard), want)
	}
	var help strings.Builder
	testenv.Check(t, run(t.Context(), []string{"--help"}, &help))
	if files := testenv.Must(os.ReadDir(".")); len(files) > 0 || !strings.Contains(help.String(), "-zoom") {
		t.Errorf("wrote %v and printed %q", files, &help)
	}
}
