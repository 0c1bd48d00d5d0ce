package main

import (
	"context"
	_ "embed"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/examples/internal/mandelbrot"
)

//go:embed band.cl
var bandSource string

// A painter is a device that draws a band of the picture into a texture of its own.
type painter struct {
	c       *clgl.Context
	q       *cl.Queue
	kernels map[bool]*cl.Kernel // by double precision, which a device may lack

	texture      uint32
	image        *cl.Image[byte]
	bottom, rows int
	took         time.Duration
	speed        float64 // rows a second, smoothed; 0 until it is known
}

func newPainter(ctx context.Context, d *cl.Device) (p *painter, err error) {
	p = &painter{kernels: map[bool]*cl.Kernel{}}
	if p.c, err = clgl.NewContext(clgl.Auto, d); err != nil {
		return nil, err
	}
	if p.q, err = p.c.NewQueue(d, cl.Profiling); err == nil {
		err = p.build(ctx, false)
	}
	if err == nil && d.HasExtension("cl_khr_fp64") {
		err = p.build(ctx, true)
	}
	if err != nil {
		_ = p.c.Close()
		return nil, err
	}
	return p, nil
}

func (p *painter) build(ctx context.Context, double bool) error {
	program, err := p.c.Build(ctx, mandelbrot.Source+bandSource, mandelbrot.Precision(double))
	if err == nil {
		p.kernels[double], err = program.Kernel("band")
	}
	return err
}

// resize gives the painter a texture of its band's size.
func (p *painter) resize(width int) (err error) {
	if w, h, _ := p.image.Size(); w == width && h == p.rows {
		return nil
	}
	if err := p.image.Close(); err != nil {
		return err
	}
	gl.DeleteTextures(1, &p.texture)
	gl.GenTextures(1, &p.texture)
	gl.BindTexture(gl.TEXTURE_2D, p.texture)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
	gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, int32(width), int32(p.rows), 0, gl.RGBA, gl.UNSIGNED_BYTE, nil)
	p.image, err = clgl.Texture[byte](p.c, clgl.Texture2D, p.texture, 0, cl.WriteOnly)
	return err
}

// paint draws the painters' bands. Each acquire holds the next, so all the devices work at once.
func paint(ctx context.Context, painters []*painter, v mandelbrot.View, double bool) error {
	if len(painters) == 0 {
		return nil
	}
	p := painters[0]
	if err := p.resize(v.Width); err != nil {
		return err
	}
	var launch *cl.Event
	err := p.c.Acquire(ctx, p.q, func() (err error) {
		left, bottom := -float64(v.Width-1)/2, float64(p.bottom)-float64(v.Height-1)/2
		launch, err = p.q.Start(p.kernels[double], cl.Range(v.Width, p.rows).Group(8, 8).Padded(),
			p.image, left, bottom, v.X, v.Y, v.Spacing(), v.Iterations)
		if err != nil {
			return err
		}
		return paint(ctx, painters[1:], v, double)
	}, p.image)
	if err != nil {
		return err
	}
	profile, err := launch.Profile()
	p.took = max(profile.Duration(), time.Microsecond)
	if speed := float64(p.rows) / p.took.Seconds(); p.speed == 0 {
		p.speed = speed
	} else {
		p.speed += (speed - p.speed) / 4
	}
	return err
}

// divide gives each painter a band in proportion to its speed, and returns those that got one. Bands
// move in steps, so that most frames keep their textures.
func divide(painters []*painter, height int) []*painter {
	const step = 16
	steps := (height + step - 1) / step
	painters = painters[:min(len(painters), steps)]
	total, sum, bottom := 0.0, 0.0, 0
	for _, p := range painters {
		total += max(p.speed, 1)
	}
	for i, p := range painters {
		sum += max(p.speed, 1)
		top := i + 1 + int(float64(steps-len(painters))*sum/total+0.5) // one step each, and a share of the rest
		p.bottom, p.rows = bottom, min(top*step, height)-bottom
		bottom += p.rows
	}
	return painters
}
