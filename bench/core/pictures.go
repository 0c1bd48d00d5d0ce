//go:build linux

package main

import (
	"fmt"
	"image"
	"image/color/palette"
	"image/draw"
	"strings"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
)

// pictures has no peer in C. It is compared with what a Go program would do without ImageOf.
func (b *bench) pictures() {
	report.Table("ImageOf, beside draw.Draw to a new RGBA picture and ImageOf that", "Picture", "Pixels", "With draw", "ImageOf", "Ratio", "ToImage")
	for _, r := range []image.Rectangle{image.Rect(0, 0, 1, 1), image.Rect(0, 0, 641, 479), image.Rect(0, 0, 6000, 4000)} {
		for _, picture := range []image.Image{
			image.NewRGBA(r), image.NewGray(r), image.NewNRGBA64(r), image.NewYCbCr(r, image.YCbCrSubsampleRatio420), image.NewPaletted(r, palette.Plan9),
		} {
			upload := func(picture image.Image) { report.Check(closed(cl.ImageOf(b.c, picture))) }
			onDevice := report.Must(cl.ImageOf(b.c, picture))
			t := report.Compare(report.Timed(func() {
				rgba := image.NewRGBA(r)
				draw.Draw(rgba, r, picture, r.Min, draw.Src)
				upload(rgba)
			}), report.Timed(func() { upload(picture) }), report.Timed(func() { report.Must(onDevice.ToImage(b.ctx, b.q)) }))
			report.Check(onDevice.Close())
			report.Row(strings.TrimPrefix(fmt.Sprintf("%T", picture), "*image."), fmt.Sprint(r.Dx(), "×", r.Dy()), t[0], t[1], report.Ratio(t[1], t[0]), t[2])
		}
	}
}
