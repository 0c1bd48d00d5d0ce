package cl

import (
	"context"
	"errors"
	"fmt"
	"image"
	"reflect"

	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/pixels"
)

// ImageOf makes a 2-D image that holds a copy of a picture, whose top left pixel is at 0, 0.
//
// Gray pictures get the order R and all others RGBA, with the type Unorm8, or Unorm16 if they have more
// than 8 bits. Colours stay premultiplied by alpha if the picture's are, as in an [image.RGBA].
func ImageOf(c *Context, picture image.Image, opts ...MemOption) (*Image[byte], error) {
	const op = "create image"
	if v := reflect.ValueOf(picture); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, fail(op, errNil("picture"))
	}
	if err := c.enter(); err != nil {
		return nil, fail(op, err)
	}
	defer c.leave()
	r := picture.Bounds()
	l := imageLayout{kind: Image2D, format: ImageFormat{OrderRGBA, ChannelUnorm8}, size: box.Size{max(r.Dx(), 0), max(r.Dy(), 0), 1}, pixel: 1}
	// The size is checked before any conversion: an image.Uniform is endless.
	if err := c.core.checkLayout(&l, union(opts)); err != nil {
		return nil, fail(op, err)
	}
	var p pixels.Plane
	if !r.Empty() {
		p = pixels.Of(picture)
	}
	if p.Gray {
		l.format.Order = OrderR
	}
	if p.Wide {
		l.format.Type = ChannelUnorm16
	}
	l.premultiplied, l.pixel = p.Premultiplied, p.Size()
	size, pitch := l.bytes(), box.Pitch{p.Stride, p.Stride * l.size[1]}
	if size.Bytes() > 0 && (p.Stride < size[0] || len(p.Pix) < pitch.Span(size)) {
		return nil, fail(op, errors.New("the picture has fewer pixels than its bounds say"))
	}
	if size.Bytes() > 0 && pitch != size.Tight() { // drivers copy whole pitches, past the end of the last row
		tight := make([]byte, size.Bytes())
		box.Copy(tight, size.Tight(), p.Pix, pitch, size)
		p.Pix = tight
	}
	return newImage[byte](c, op, l, union(opts), p.Pix, size.Tight())
}

// Premultiplied reports whether the image came from a picture whose colours are multiplied by alpha.
func (m *Image[T]) Premultiplied() bool { return m.layout().premultiplied }

// ToImage reads an image, or a region, of one plane as a picture.
//
// It takes the orders R, Luminance and Intensity, which give a gray picture, and RGBA, BGRA and their
// sRGB forms. The types Unorm8 and Uint8 give 8 bits. Unorm16 and Uint16 give 16, and so do Half and
// Float, which are clamped to the range from 0 to 1.
func (m *Image[T]) ToImage(ctx context.Context, q *Queue) (image.Image, error) {
	const op = "read image"
	o, format := m.object(), m.Format()
	if err := o.checkOpen(imageObject); err != nil {
		return nil, fail(op, err)
	}
	width, height, depth := m.Size()
	layout, ok := pictureLayout(format)
	if !ok || depth != 1 {
		return nil, fail(op, fmt.Errorf("%w: an %v is not a picture", ErrUnsupported, m))
	}
	pix := make([]byte, o.part.Size.Bytes())
	if err := o.whole(imageObject, toHost, pix).run(ctx, q); err != nil {
		return nil, err
	}
	switch format.Type {
	case ChannelHalf:
		pix = quantize(sliceOf[Half](pix), Half.Float32)
	case ChannelFloat:
		pix = quantize(sliceOf[float32](pix), func(f float32) float32 { return f })
	default:
	}
	if format.Order == OrderBGRA || format.Order == OrderSBGRA {
		for i, n := 0, layout.Size()/4; i < len(pix); i += 4 * n {
			for j := i; j < i+n; j++ {
				pix[j], pix[j+2*n] = pix[j+2*n], pix[j]
			}
		}
	}
	layout.Premultiplied = m.Premultiplied()
	return layout.Image(pix, width, height), nil
}

func pictureLayout(f ImageFormat) (l pixels.Layout, ok bool) {
	switch f.Order {
	case OrderR, OrderLuminance, OrderIntensity:
		l.Gray = true
	case OrderRGBA, OrderBGRA, OrderSRGBA, OrderSBGRA:
	default:
		return l, false
	}
	switch f.Type {
	case ChannelUnorm16, ChannelUint16, ChannelHalf, ChannelFloat:
		l.Wide = true
		return l, true
	default:
		return l, f.Type == ChannelUnorm8 || f.Type == ChannelUint8
	}
}

func quantize[T any](channels []T, value func(T) float32) []byte {
	levels := make([]uint16, len(channels))
	for i, c := range channels {
		if v := value(c); v > 0 { // and not NaN
			levels[i] = uint16(min(v, 1)*0xffff + 0.5)
		}
	}
	return bytesOf(levels)
}
