// Package pixels converts between image.Image and the plain layouts that devices hold.
package pixels

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"runtime"
	"sync/atomic"

	"github.com/gocl/gocl/internal/crew"
)

// A Layout is gray or RGBA pixels, with channels of one byte or of two, low byte first.
type Layout struct {
	Gray, Wide, Premultiplied bool
}

// Size returns the bytes of a pixel.
func (l Layout) Size() int {
	n := 4
	if l.Gray {
		n = 1
	}
	if l.Wide {
		n *= 2
	}
	return n
}

// A Plane is an image's pixels, with rows Stride bytes apart.
type Plane struct {
	Layout
	Pix    []byte
	Stride int
}

// Of returns the pixels of m, without loss. They share its memory if their layout allows. If m has
// fewer pixels than its bounds say, so has the result.
func Of(m image.Image) Plane {
	r := m.Bounds()
	rgba, nrgba := Layout{Premultiplied: true}, Layout{}
	switch m := m.(type) {
	case *image.RGBA:
		return Plane{rgba, m.Pix, m.Stride}
	case *image.NRGBA:
		return Plane{nrgba, m.Pix, m.Stride}
	case *image.Gray:
		return Plane{Layout{Gray: true}, m.Pix, m.Stride}
	case *image.Gray16:
		return swapped(Layout{Gray: true, Wide: true}, r, m.Pix, m.Stride)
	case *image.RGBA64:
		return swapped(Layout{Wide: true, Premultiplied: true}, r, m.Pix, m.Stride)
	case *image.NRGBA64:
		return swapped(Layout{Wide: true}, r, m.Pix, m.Stride)
	case *image.YCbCr:
		return rows(nrgba, r, ycbcrRows(m))
	case *image.NYCbCrA:
		opaque := ycbcrRows(&m.YCbCr)
		return rows(nrgba, r, func(row []byte, y int) {
			opaque(row, y)
			for x, a := range m.A[m.AOffset(r.Min.X, y):][:r.Dx()] {
				row[4*x+3] = a
			}
		})
	case *image.CMYK:
		return rows(nrgba, r, func(row []byte, y int) {
			for i, src := 0, m.Pix[m.PixOffset(r.Min.X, y):]; i < len(row); i += 4 {
				row[i], row[i+1], row[i+2] = color.CMYKToRGB(src[i], src[i+1], src[i+2], src[i+3])
				row[i+3] = 0xff
			}
		})
	case *image.Alpha:
		return rows(rgba, r, func(row []byte, y int) {
			src := m.Pix[m.PixOffset(r.Min.X, y):]
			for i := range row {
				row[i] = src[i/4]
			}
		})
	case *image.Alpha16:
		return rows(Layout{Wide: true, Premultiplied: true}, r, func(row []byte, y int) {
			src := m.Pix[m.PixOffset(r.Min.X, y):]
			for i := range row {
				row[i] = src[i/8*2+1-i%2]
			}
		})
	case *image.Paletted:
		return paletted(m)
	}
	wide := image.NewRGBA64(r)
	if !inRange(func() { draw.Draw(wide, r, m, r.Min, draw.Src) }) {
		return Plane{}
	}
	return Of(wide)
}

// inRange runs f, and reports whether it kept within its slices.
func inRange(f func()) (ok bool) {
	defer func() {
		if p := recover(); p != nil {
			if _, outOfRange := p.(runtime.Error); !outOfRange {
				panic(p)
			}
		}
	}()
	f()
	return true
}

// eachRow calls f for rows of so many bytes, on as many cores as that is worth. It reports whether f
// kept within its slices.
func eachRow(height, bytes int, f func(y int)) bool {
	const bandSize = 128 << 10
	var failed atomic.Bool
	bands := max(1, height*bytes/bandSize)
	crew.Each(bands, bands/2, func(i int) {
		if !inRange(func() {
			for y := height * i / bands; y < height*(i+1)/bands; y++ {
				f(y)
			}
		}) {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

func rows(l Layout, r image.Rectangle, fill func(row []byte, y int)) Plane {
	p := Plane{l, make([]byte, r.Dx()*r.Dy()*l.Size()), r.Dx() * l.Size()}
	if !eachRow(r.Dy(), p.Stride, func(y int) { fill(p.Pix[y*p.Stride:][:p.Stride], r.Min.Y+y) }) {
		return Plane{}
	}
	return p
}

func swapped(l Layout, r image.Rectangle, pix []byte, stride int) Plane {
	return rows(l, r, func(row []byte, y int) { swapBytes(row, pix[(y-r.Min.Y)*stride:]) })
}

func swapBytes(dst, src []byte) {
	const low = 0x00ff00ff00ff00ff
	for ; len(dst) >= 8 && len(src) >= 8; dst, src = dst[8:], src[8:] {
		w := binary.LittleEndian.Uint64(src)
		binary.LittleEndian.PutUint64(dst, w&low<<8|w>>8&low)
	}
	for i := 0; i+1 < len(dst); i += 2 {
		dst[i], dst[i+1] = src[i+1], src[i]
	}
}

// ycbcrRows converts as color.YCbCrToRGB does, with JFIF's factors in 16 fractional bits. A call for each
// pixel would take twice as long.
func ycbcrRows(m *image.YCbCr) func(row []byte, y int) {
	x0 := m.Rect.Min.X
	columns := make([]int, m.Rect.Dx())
	for i := range columns {
		columns[i] = m.COffset(x0+i, m.Rect.Min.Y)
	}
	level := func(v int32) uint32 { return uint32(min(max(v>>16, 0), 0xff)) }
	return func(row []byte, y int) {
		lumas, blues, reds := m.Y[m.YOffset(x0, y):][:len(columns)], m.Cb[m.COffset(x0, y):], m.Cr[m.COffset(x0, y):]
		for i, c := range columns {
			luma, blue, red := int32(lumas[i])*0x10101, int32(blues[c])-128, int32(reds[c])-128
			binary.LittleEndian.PutUint32(row[4*i:4*i+4],
				level(luma+91881*red)|level(luma-22554*blue-46802*red)<<8|level(luma+116130*blue)<<16|0xff<<24)
		}
	}
}

func paletted(m *image.Paletted) Plane {
	// The palette's translucent colours decide what alpha means, since converting them would round.
	var l Layout
	for _, c := range m.Palette {
		if c, ok := c.(color.RGBA); ok && c.A != 0 && c.A != 0xff {
			l.Premultiplied = true
		}
	}
	var table [256][4]byte
	for i, c := range m.Palette[:min(len(m.Palette), len(table))] {
		if c == nil {
			continue // an entry that was never set
		}
		n, _ := color.NRGBAModel.Convert(c).(color.NRGBA)
		if l.Premultiplied {
			p, _ := color.RGBAModel.Convert(c).(color.RGBA)
			n = color.NRGBA(p)
		}
		table[i] = [4]byte{n.R, n.G, n.B, n.A}
	}
	return rows(l, m.Rect, func(row []byte, y int) {
		for x, index := range m.Pix[m.PixOffset(m.Rect.Min.X, y):][:len(row)/4] {
			*(*[4]byte)(row[4*x:]) = table[index]
		}
	})
}

// Image turns pixels with no gaps into an image, which takes over their memory.
func (l Layout) Image(pix []byte, width, height int) image.Image {
	r, stride := image.Rect(0, 0, width, height), width*l.Size()
	if l.Wide {
		eachRow(height, stride, func(y int) { swapBytes(pix[y*stride:][:stride], pix[y*stride:]) })
	}
	switch {
	case l.Gray && l.Wide:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: r}
	case l.Gray:
		return &image.Gray{Pix: pix, Stride: stride, Rect: r}
	case l.Wide && l.Premultiplied:
		return &image.RGBA64{Pix: pix, Stride: stride, Rect: r}
	case l.Wide:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: r}
	case l.Premultiplied:
		return &image.RGBA{Pix: pix, Stride: stride, Rect: r}
	}
	return &image.NRGBA{Pix: pix, Stride: stride, Rect: r}
}
