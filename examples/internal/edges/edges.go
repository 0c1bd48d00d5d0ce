// Package edges finds the edges in a picture with a Sobel filter, on a device and on the host.
package edges

import (
	"context"
	_ "embed"
	"image"
	"image/draw"
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/gocl/gocl/cl"
)

//go:embed sobel.cl
var source string

// A Filter runs on the devices of one context, and closes with it. It is safe for concurrent use.
type Filter struct{ kernel *cl.Kernel }

// New builds the filter.
func New(ctx context.Context, c *cl.Context) (*Filter, error) {
	p, err := c.Build(ctx, source)
	if err != nil {
		return nil, err
	}
	k, err := p.Kernel("sobel")
	return &Filter{k}, err
}

// Close frees the filter ahead of its context.
func (f *Filter) Close() error { return f.kernel.Program().Close() }

// Times says how long each step took.
type Times struct{ Upload, Kernel, Download time.Duration }

// Apply returns the edges of a picture that Luminance made.
func (f *Filter) Apply(ctx context.Context, q *cl.Queue, gray *image.Gray) (*image.Gray, Times, error) {
	var times Times
	result, width, height := image.NewGray(gray.Rect), gray.Rect.Dx(), gray.Rect.Dy()
	last := time.Now()
	lap := func(d *time.Duration) { *d, last = time.Since(last), time.Now() }

	in, err := cl.BufferOf(q.Context(), gray.Pix)
	if err != nil {
		return nil, times, err
	}
	defer in.Close()
	lap(&times.Upload)

	out, err := cl.NewBuffer[uint8](q.Context(), in.Len(), cl.Uninitialized)
	if err != nil {
		return nil, times, err
	}
	defer out.Close()
	if err := q.Launch(f.kernel, cl.Range(width, height).Padded(), out, in, width, height); err != nil {
		return nil, times, err
	}
	if err := q.Finish(ctx); err != nil {
		return nil, times, err
	}
	lap(&times.Kernel)

	err = out.Read(ctx, q, result.Pix)
	lap(&times.Download)
	return result, times, err
}

// Luminance returns a picture as color.GrayModel sees it, with its corner at 0, 0.
func Luminance(m image.Image) *image.Gray {
	gray := image.NewGray(m.Bounds().Sub(m.Bounds().Min))
	inBands(gray.Rect, func(band image.Rectangle) { draw.Draw(gray, band, m, m.Bounds().Min.Add(band.Min), draw.Src) })
	return gray
}

// OnHost is the reference for Apply.
func OnHost(gray *image.Gray) *image.Gray {
	result := image.NewGray(gray.Rect)
	inBands(gray.Rect.Inset(1), func(band image.Rectangle) {
		for y := band.Min.Y; y < band.Max.Y; y++ {
			for x := band.Min.X; x < band.Max.X; x++ {
				at := func(dx, dy int) float64 { return float64(gray.Pix[gray.PixOffset(x+dx, y+dy)]) }
				gx := at(1, -1) + 2*at(1, 0) + at(1, 1) - at(-1, -1) - 2*at(-1, 0) - at(-1, 1)
				gy := at(-1, 1) + 2*at(0, 1) + at(1, 1) - at(-1, -1) - 2*at(0, -1) - at(1, -1)
				result.Pix[result.PixOffset(x, y)] = uint8(min(math.Sqrt(gx*gx+gy*gy), 255))
			}
		}
	})
	return result
}

// inBands divides a rectangle's rows among the processors.
func inBands(r image.Rectangle, f func(image.Rectangle)) {
	var wg sync.WaitGroup
	n := runtime.GOMAXPROCS(0)
	for i := range n {
		wg.Go(func() { f(image.Rect(r.Min.X, r.Min.Y+r.Dy()*i/n, r.Max.X, r.Min.Y+r.Dy()*(i+1)/n)) })
	}
	wg.Wait()
}
