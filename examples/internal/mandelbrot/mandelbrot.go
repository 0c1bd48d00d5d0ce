// Package mandelbrot holds the kernel that the fractal examples share.
package mandelbrot

import (
	_ "embed"
	"image"

	"github.com/gocl/gocl/cl"
)

// Source has the kernel "mandelbrot", which [View.Draw] launches, and the function shade, for a kernel
// that is appended to it. Build it with [Precision].
//
//go:embed mandelbrot.cl
var Source string

// Precision selects double or single precision. Double needs a device with cl_khr_fp64.
func Precision(double bool) cl.BuildOption { return cl.Define("DOUBLE", double) }

// A View is a picture of a part of the complex plane.
type View struct {
	Width, Height int
	X, Y          float64 // the point in the middle
	Zoom          float64 // at 1 the picture's shorter side spans 2.5
	Iterations    int
}

// Spacing returns the distance in the plane between neighbouring pixels.
func (v View) Spacing() float64 { return 2.5 / v.Zoom / float64(min(v.Width, v.Height)) }

// Draw enqueues drawing a tile of the picture, as RGBA rows with no gaps. pixels must have room for it.
func (v View) Draw(q *cl.Queue, k *cl.Kernel, pixels *cl.Buffer[uint8], tile image.Rectangle) error {
	left, top := float64(tile.Min.X)-float64(v.Width-1)/2, float64(tile.Min.Y)-float64(v.Height-1)/2
	return q.Launch(k, cl.Range(tile.Dx(), tile.Dy()).Padded(),
		pixels, tile.Dx(), tile.Dy(), left, top, v.X, v.Y, v.Spacing(), v.Iterations)
}
