// Sobel writes the edges of a picture, and checks them against the host's.
//
//	sobel IN OUT
//	sobel -draw WIDTHxHEIGHT OUT
//
// IN is a PNG, JPEG or GIF file. With -draw the picture is one of the program's own.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/examples/internal/edges"
	"github.com/gocl/gocl/examples/internal/picture"
)

func main() {
	size := flag.String("draw", "", "filter a drawing of `WIDTHxHEIGHT` pixels instead of IN")
	flag.Parse()
	if err := run(context.Background(), *size, flag.Args(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "sobel:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, size string, args []string, stdout io.Writer) (err error) {
	var in image.Image
	switch {
	case size == "" && len(args) == 2:
		in, err = picture.Open(args[0])
	case size != "" && len(args) == 1:
		in, err = drawing(size)
	default:
		err = errors.New("usage: sobel IN OUT, or sobel -draw WIDTHxHEIGHT OUT")
	}
	if err != nil {
		return err
	}
	c, err := cl.Open()
	if err != nil {
		return err
	}
	defer c.Close()
	filter, err := edges.New(ctx, c)
	if err != nil {
		return err
	}
	gray, out := edges.Luminance(in), args[len(args)-1]
	result, times, err := filter.Apply(ctx, c.Queue(), gray)
	if err != nil {
		return err
	}
	if !bytes.Equal(result.Pix, edges.OnHost(gray).Pix) {
		return errors.New("the device's result differs from the host's")
	}
	if err := picture.Save(out, result); err != nil {
		return err
	}
	const step = 10 * time.Microsecond
	_, err = fmt.Fprintf(stdout, "device    %v\nupload    %v\nkernel    %v\ndownload  %v\nwrote %s, %d×%d, equal to the host's result\n",
		c.Devices()[0], times.Upload.Round(step), times.Kernel.Round(step), times.Download.Round(step), out, gray.Rect.Dx(), gray.Rect.Dy())
	return err
}

// drawing returns rings that widen towards the corners, over a chequered board.
func drawing(size string) (image.Image, error) {
	var w, h int
	if _, err := fmt.Sscanf(size+"\n", "%dx%d\n", &w, &h); err != nil || w < 1 || h < 1 || h > picture.MaxPixels/w {
		return nil, fmt.Errorf("-draw %s: want WIDTHxHEIGHT, of 1 to %d pixels", size, picture.MaxPixels)
	}
	m, unit := image.NewGray(image.Rect(0, 0, w, h)), float64(max(w, h))
	for i := range m.Pix {
		x, y := (float64(i%w)-float64(w)/2)/unit, (float64(i/w)-float64(h)/2)/unit
		ring, square := int(24*math.Sqrt(math.Sqrt(x*x+y*y))), int(8*x+8)+int(8*y+8)
		m.Pix[i] = uint8(60 + 90*(ring%2) + 30*(square%2))
	}
	return m, nil
}
