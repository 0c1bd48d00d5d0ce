// Gamma corrects a picture: each colour channel v becomes 255·(v/255)^G, and alpha is kept.
//
//	gamma --gamma G IN OUT
//
// Several values, as in --gamma 0.5,2 or with the flag repeated, give one sheet: the original, and then
// each result.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/examples/internal/picture"
)

//go:generate go run ../../cmd/gocl gen --package main --type kernels --output zkernels.go gamma.cl

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gamma:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	var texts []string
	flags := flag.NewFlagSet("gamma", flag.ExitOnError)
	flags.Func("gamma", "the exponent `G`, or several with commas", func(s string) error {
		texts = append(texts, strings.Split(s, ",")...)
		return nil
	})
	if err := flags.Parse(args); err != nil || flags.NArg() != 2 || len(texts) == 0 {
		return errors.New("usage: gamma --gamma G[,G...] IN OUT")
	}
	var gammas []float32
	if len(texts) > 1 {
		gammas = []float32{1}
	}
	for _, text := range texts {
		g, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
		if err != nil || !(g > 0) || math.IsInf(g, 0) {
			return fmt.Errorf("--gamma %s: want a number above 0, with a point for decimals", text)
		}
		gammas = append(gammas, float32(g))
	}
	in, err := picture.Open(flags.Arg(0))
	if err != nil {
		return err
	}
	sheet, err := correct(ctx, in, gammas)
	if err != nil {
		return err
	}
	return picture.Save(flags.Arg(1), sheet)
}

// correct returns the picture once for each gamma, side by side.
func correct(ctx context.Context, m image.Image, gammas []float32) (*image.NRGBA, error) {
	// The formula is for colours that are not multiplied by alpha.
	size := m.Bounds().Size()
	straight := image.NewNRGBA(image.Rectangle{Max: size})
	draw.Draw(straight, straight.Rect, m, m.Bounds().Min, draw.Src)

	c, err := cl.Open(func(d *cl.Device) bool { return d.Info().ImageSupport })
	if err != nil {
		return nil, err
	}
	defer c.Close()
	k, err := loadKernels(ctx, c)
	if err != nil {
		return nil, err
	}
	in, err := cl.ImageOf(c, straight, cl.ReadOnly)
	if err != nil {
		return nil, err
	}
	out, err := in.Like(cl.WriteOnly)
	if err != nil {
		return nil, err
	}
	sheet := image.NewNRGBA(image.Rect(0, 0, size.X*len(gammas), size.Y))
	for i, g := range gammas {
		if err := k.Correct(c.Queue(), cl.Range(size.X, size.Y).Padded(), out, in, g); err != nil {
			return nil, err
		}
		if err := out.Read(ctx, c.Queue(), straight.Pix); err != nil {
			return nil, err
		}
		for y := range size.Y {
			copy(sheet.Pix[sheet.PixOffset(i*size.X, y):], straight.Pix[y*straight.Stride:][:straight.Stride])
		}
	}
	return sheet, nil
}
