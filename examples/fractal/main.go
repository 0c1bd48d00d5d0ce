// Fractal draws the Mandelbrot set in tiles over all devices, and prints each one's share.
//
//	fractal --width 1920 --height 1080 --output set.png
//	fractal --center -0.743643887037151,0.131825904205330 --zoom 1e9 --iterations 5000 --double
//
// GOCL_DEVICE narrows the devices.
package main

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"text/tabwriter"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/examples/internal/mandelbrot"
	"github.com/gocl/gocl/examples/internal/picture"
	"github.com/gocl/gocl/pool"
)

const tileSize = 256

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "fractal:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout io.Writer) error {
	o, err := parse(args, stdout)
	if o == nil {
		return err
	}
	var needs cl.Filter
	if o.double {
		needs = cl.WithExtensions("cl_khr_fp64")
	}
	set, err := pool.Open(needs)
	if err != nil {
		return err
	}
	defer set.Close()
	m, err := draw(ctx, set, o.view, o.double, stdout)
	if err != nil {
		return err
	}
	if err := picture.Save(o.output, m); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "wrote %s, %d×%d\n%s", o.output, o.view.Width, o.view.Height, o.warning())
	return err
}

// A painter is the state of one worker. The set closes it with its context.
type painter struct {
	kernel *cl.Kernel
	pixels *cl.Buffer[uint8]
}

func newPainter(ctx context.Context, q *cl.Queue, double bool) (p painter, err error) {
	program, err := q.Context().Build(ctx, mandelbrot.Source, mandelbrot.Precision(double))
	if err != nil {
		return p, err
	}
	if p.kernel, err = program.Kernel("mandelbrot"); err != nil {
		return p, err
	}
	p.pixels, err = cl.NewBuffer[uint8](q.Context(), 4*tileSize*tileSize)
	return p, err
}

func draw(ctx context.Context, set *pool.Set, view mandelbrot.View, double bool, stdout io.Writer) (*image.RGBA, error) {
	p, err := pool.New(ctx, set, func(ctx context.Context, q *cl.Queue) (painter, error) { return newPainter(ctx, q, double) })
	if err != nil {
		return nil, err
	}
	defer p.Close()

	m := image.NewRGBA(image.Rect(0, 0, view.Width, view.Height))
	var tiles []image.Rectangle
	for y := 0; y < view.Height; y += tileSize {
		for x := 0; x < view.Width; x += tileSize {
			tiles = append(tiles, image.Rect(x, y, x+tileSize, y+tileSize).Intersect(m.Rect))
		}
	}
	start := time.Now()
	_, err = pool.Map(ctx, p, tiles, func(ctx context.Context, q *cl.Queue, w painter, tile image.Rectangle) (any, error) {
		if err := view.Draw(q, w.kernel, w.pixels, tile); err != nil {
			return nil, err
		}
		box := cl.Rect(4*tile.Dx(), tile.Dy())
		return nil, w.pixels.ReadRect(ctx, q, m.Pix, box.At(4*tile.Min.X, tile.Min.Y).Pitch(m.Stride), box)
	}, pool.Repeatable, pool.FailFast)
	if err != nil {
		return nil, err
	}
	return m, printShares(stdout, p.Stats(), len(tiles), time.Since(start))
}

func printShares(stdout io.Writer, stats []pool.Stats, tiles int, took time.Duration) error {
	const step = 100 * time.Microsecond
	w := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "tiles\tshare\ttime\tdevice")
	for _, s := range stats {
		fmt.Fprintf(w, "%d\t%.1f%%\t%v\t%v\n", s.Succeeded, 100*float64(s.Succeeded)/float64(tiles), s.Busy.Round(step), s.Device)
		if s.Lost != nil {
			fmt.Fprintf(w, "\t\t\tretired: %v\n", s.Lost)
		}
	}
	fmt.Fprintf(w, "%d\t100%%\t%v\tall\n", tiles, took.Round(step))
	return w.Flush()
}
