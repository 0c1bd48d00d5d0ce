package main

import (
	"image"
	"image/color"
	"math"
	"path/filepath"
	"testing"

	"github.com/gocl/gocl/examples/internal/picture"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEveryLevel(t *testing.T) {
	m := image.NewNRGBA(image.Rect(0, 0, 16, 16))
	for i := range m.Pix {
		m.Pix[i] = uint8(i/4 + 85*(i%4))
	}
	in, out := filepath.Join(t.TempDir(), "in.png"), filepath.Join(t.TempDir(), "out.png")
	testenv.Check(t, picture.Save(in, m))
	for _, c := range []struct {
		flags  []string
		gammas []float64
	}{
		{[]string{"--gamma", "2.2"}, []float64{2.2}},
		{[]string{"--gamma=0.5,2", "-gamma", "3"}, []float64{1, 0.5, 2, 3}},
	} {
		testenv.Check(t, run(t.Context(), append(c.flags, in, out)))
		sheet := testenv.Must(picture.Open(out))
		if sheet.Bounds() != image.Rect(0, 0, 16*len(c.gammas), 16) {
			t.Fatalf("got %v", sheet.Bounds())
		}
		for n, g := range c.gammas {
			level := func(v uint8) uint8 { return uint8(math.Round(255 * math.Pow(float64(v)/255, g))) }
			for i := range 256 {
				p := m.NRGBAAt(i%16, i/16)
				if got, want := sheet.At(16*n+i%16, i/16), (color.NRGBA{level(p.R), level(p.G), level(p.B), p.A}); got != want {
					t.Fatalf("%v with gamma %v gives %v, want %v", p, g, got, want)
				}
			}
		}
	}
	for _, g := range []string{"0", "-1", "NaN", "Inf", "dark"} {
		testenv.Fails(t, run(t.Context(), []string{"--gamma", g, in, out}), "above 0")
	}
}
