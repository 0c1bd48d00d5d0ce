package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/kovidgoyal/imaging"

	"github.com/gocl/gocl/examples/internal/mandelbrot"
	"github.com/gocl/gocl/examples/internal/picture"
)

const maxIterations = 100_000_000

type options struct {
	view   mandelbrot.View
	double bool
	output string
}

// parse returns no options after an error, or after printing the help that was asked for.
func parse(args []string, stdout io.Writer) (*options, error) {
	o := &options{view: mandelbrot.View{X: -0.7}}
	flags := flag.NewFlagSet("fractal", flag.ContinueOnError)
	flags.IntVar(&o.view.Width, "width", 1600, "the picture's width in pixels")
	flags.IntVar(&o.view.Height, "height", 1200, "the picture's height in pixels")
	flags.StringVar(&o.output, "output", "fractal.png", "the `FILE` to write")
	flags.Func("center", "the point `X,Y` in the middle (default -0.7,0)", o.setCenter)
	flags.Func("centre", "the same as center, `X,Y`", o.setCenter)
	flags.Float64Var(&o.view.Zoom, "zoom", 1, "the magnification; 1 shows the whole set")
	flags.IntVar(&o.view.Iterations, "iterations", 1000, "the steps after which a point counts as inside")
	flags.BoolVar(&o.double, "double", false, "use double precision, and only the devices that have it")
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(stdout)
		flags.Usage()
		return nil, nil
	case err == nil && flags.NArg() > 0:
		err = fmt.Errorf("unexpected %q: name the file with --output", flags.Arg(0))
	case err == nil:
		err = o.check()
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

func (o *options) setCenter(text string) error {
	v := &o.view
	if _, err := fmt.Sscanf(text+"\n", "%g,%g\n", &v.X, &v.Y); err != nil || !(math.Hypot(v.X, v.Y) <= 1000) {
		return errors.New("want X,Y within 1000 of the origin")
	}
	return nil
}

// check finds what is wrong before any time goes into drawing.
func (o *options) check() error {
	_, unknown := imaging.FormatFromFilename(o.output)
	switch v := o.view; {
	case v.Width < 1 || v.Height < 1 || v.Height > picture.MaxPixels/v.Width:
		return fmt.Errorf("--width %d --height %d: want 1 to %d pixels", v.Width, v.Height, picture.MaxPixels)
	case !(v.Zoom >= 1e-3 && v.Zoom <= 1e20):
		return fmt.Errorf("--zoom %g: want 0.001 to 1e20", v.Zoom)
	case v.Iterations < 1 || v.Iterations > maxIterations:
		return fmt.Errorf("--iterations %d: want 1 to %d", v.Iterations, maxIterations)
	case unknown != nil:
		return fmt.Errorf("--output %s: want a name that ends in .png, .jpg or .gif", o.output)
	}
	if _, err := os.Stat(filepath.Dir(o.output)); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}

// warning returns a line of advice if neighbouring pixels are too close for the precision to tell apart.
func (o *options) warning() string {
	switch finest := o.view.Spacing() / max(1, math.Abs(o.view.X), math.Abs(o.view.Y)); {
	case finest < 0x1p-53:
		return "This zoom is beyond double precision, so the picture is coarse.\n"
	case finest < 0x1p-24 && !o.double:
		return "This zoom is beyond single precision, so the picture is coarse: try --double.\n"
	}
	return ""
}
