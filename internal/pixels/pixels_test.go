package pixels

import (
	"image"
	"image/color"
	"testing"
)

func TestEveryYCbCrColour(t *testing.T) {
	m := image.NewYCbCr(image.Rect(0, 0, 1<<12, 1<<12), image.YCbCrSubsampleRatio444)
	for i := range m.Y {
		m.Y[i], m.Cb[i], m.Cr[i] = byte(i), byte(i>>8), byte(i>>16)
	}
	pix := Of(m).Pix
	for i := range m.Y {
		if r, g, b := color.YCbCrToRGB(m.Y[i], m.Cb[i], m.Cr[i]); [4]byte(pix[4*i:]) != [4]byte{r, g, b, 0xff} {
			t.Fatalf("colour %#x is %v, want %v", i, pix[4*i:4*i+4], []byte{r, g, b})
		}
	}
	if m.Cr = m.Cr[:len(m.Cr)-1]; Of(m).Pix != nil { // in a row that is not the caller's to convert
		t.Error("a picture that is cut short has pixels")
	}
}

func TestChromaIsFoundAtAnyOrigin(t *testing.T) {
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		for origin := -9; origin < 6; origin++ {
			m := image.NewYCbCr(image.Rect(origin, origin+1, origin+11, origin+8), ratio)
			m.Cb, m.Cr = make([]byte, 99), make([]byte, 99) // NewYCbCr allots too few left of 0
			for i := range m.Cb {
				m.Cb[i], m.Cr[i] = byte(37*i), byte(101*i)
			}
			p := Of(m)
			got := p.Image(p.Pix, 11, 7)
			for i := range 11 * 7 {
				if x, y := i%11, i/11; got.At(x, y) != color.NRGBAModel.Convert(m.At(origin+x, origin+1+y)) {
					t.Fatalf("%v from %d: pixel %d, %d is wrong", ratio, origin, x, y)
				}
			}
		}
	}
}

func TestPaletteWithUnsetEntries(t *testing.T) {
	m := image.NewPaletted(image.Rect(0, 0, 2, 1), make(color.Palette, 256))
	m.Palette[7], m.Pix[0], m.Pix[1] = color.NRGBA{1, 2, 3, 4}, 7, 7
	if got := Of(m).Pix; [8]byte(got) != [8]byte{1, 2, 3, 4, 1, 2, 3, 4} {
		t.Errorf("got %v", got)
	}
}
