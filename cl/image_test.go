package cl_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
)

var rgba8 = cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelUint8}

func hasImages(d *cl.Device) bool { return d.Info().ImageSupport }

var imageShapes = []struct {
	kind       cl.ImageKind
	size       []int
	coordinate string
}{
	{cl.Image1D, []int{7}, "x"},
	{cl.Image1DArray, []int{7, 3}, "(int2)(x, y)"},
	{cl.Image2D, []int{7, 3}, "(int2)(x, y)"},
	{cl.Image2DArray, []int{7, 3, 2}, "(int4)(x, y, z, 0)"},
	{cl.Image3D, []int{7, 3, 2}, "(int4)(x, y, z, 0)"},
}

// readAll is a kernel that reads every pixel of an image through a sampler, in each way that a format
// can be read.
const readAll = `#define READER(name, read) kernel void name(read_only KIND m, sampler_t s, global uint4 *out) { \
		int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
		out[(z * get_global_size(1) + y) * get_global_size(0) + x] = as_uint4(read(m, s, AT)); }
	READER(floats, read_imagef) READER(ints, read_imagei) READER(uints, read_imageui)`

func TestImagesOfEveryKindAndFormat(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, ctx, sampler := c.Queue(), t.Context(), closing(t, must(c.NewSampler(cl.SamplerConfig{})))
		for _, shape := range imageShapes {
			p := cltest.Kernel(t, c, readAll, "floats", cl.Define("KIND", shape.kind.String()), cl.Define("AT", shape.coordinate)).Program()
			formats, seen := must(c.ImageFormats(shape.kind)), map[cl.ImageFormat]bool{}
			for _, format := range formats {
				if seen[format] {
					t.Errorf("%v is listed twice", format)
				}
				seen[format] = true
				t.Run(fmt.Sprint(shape.kind, " ", format), func(t *testing.T) {
					m := closing(t, must(cl.NewImage[byte](c, shape.kind, cl.Rect(shape.size...), format)))
					data, got := pixelData(format, m.Len()), noise(m.Len(), 0)
					check(t, m.Read(ctx, q, got))
					equal(t, got, make([]byte, m.Len()))
					check(t, m.Write(ctx, q, data))

					copied, again, b := closing(t, must(m.Like())), closing(t, must(m.Like())), zeros[byte](t, c, m.Len())
					must(copied.CopyFrom(q, m))
					must(copied.CopyToBuffer(q, b))
					equal(t, cltest.Read(t, b), data)
					must(again.CopyFromBuffer(q, b))
					width, height, depth := m.Size()
					check(t, again.Map(ctx, q, cl.MapRead, func(s []byte, rowPitch, planePitch int) error {
						row := width * m.PixelSize()
						for y := range height * depth {
							equal(t, s[y%height*rowPitch+y/height*planePitch:][:row], data[y*row:][:row])
						}
						return nil
					}))
					checkKernelRead(t, p, again, sampler, data)
				})
			}
			if !seen[rgba8] {
				t.Errorf("%v lacks a format that all devices have: %v", shape.kind, formats)
			}
		}
	}, hasImages)
}

// pixelData returns bytes that are ordinary positive values in every channel type.
func pixelData(f cl.ImageFormat, n int) []byte {
	return series[byte](n, func(i int) int { return 0x30 + (i*7+int(f.Type))%11 })
}

// checkKernelRead compares the first channel in memory with the component where a kernel finds it.
func checkKernelRead(t *testing.T, p *cl.Program, m *cl.Image[byte], s *cl.Sampler, data []byte) {
	format, c := m.Format(), m.Context()
	component, plain := map[cl.ChannelOrder]int{
		cl.OrderR: 0, cl.OrderRG: 0, cl.OrderRA: 0, cl.OrderRGBA: 0, cl.OrderLuminance: 0, cl.OrderIntensity: 0,
		cl.OrderA: 3, cl.OrderARGB: 3, cl.OrderABGR: 3, cl.OrderBGRA: 2,
	}[format.Order]
	le := binary.LittleEndian
	reader, known := map[cl.ChannelType]struct {
		kernel string
		value  func([]byte) float64
	}{
		cl.ChannelInt8:    {"ints", func(b []byte) float64 { return float64(b[0]) }},
		cl.ChannelInt16:   {"ints", func(b []byte) float64 { return float64(le.Uint16(b)) }},
		cl.ChannelInt32:   {"ints", func(b []byte) float64 { return float64(le.Uint32(b)) }},
		cl.ChannelUint8:   {"uints", func(b []byte) float64 { return float64(b[0]) }},
		cl.ChannelUint16:  {"uints", func(b []byte) float64 { return float64(le.Uint16(b)) }},
		cl.ChannelUint32:  {"uints", func(b []byte) float64 { return float64(le.Uint32(b)) }},
		cl.ChannelUnorm8:  {"floats", func(b []byte) float64 { return float64(b[0]) / 255 }},
		cl.ChannelUnorm16: {"floats", func(b []byte) float64 { return float64(le.Uint16(b)) / 65535 }},
		cl.ChannelSnorm8:  {"floats", func(b []byte) float64 { return float64(b[0]) / 127 }},
		cl.ChannelSnorm16: {"floats", func(b []byte) float64 { return float64(le.Uint16(b)) / 32767 }},
		cl.ChannelHalf:    {"floats", func(b []byte) float64 { return float64(cl.Half(le.Uint16(b)).Float32()) }},
		cl.ChannelFloat:   {"floats", func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }},
	}[format.Type]
	if format.Order == cl.OrderSRGBA && format.Type == cl.ChannelUnorm8 {
		plain, reader.value = true, func(b []byte) float64 { return math.Pow((float64(b[0])/255+0.055)/1.055, 2.4) }
	}
	if !plain || !known {
		return // depth and packed formats need kernels of their own
	}
	width, height, depth := m.Size()
	out := zeros[cl.Vec4[uint32]](t, c, width*height*depth)
	check(t, c.Queue().Launch(must(p.Kernel(reader.kernel)), cl.Range(width, height, depth).Group(1, 1, 1), m, s, out))
	for i, pixel := range cltest.Read(t, out) {
		got, want := float64(pixel[component]), reader.value(data[i*m.PixelSize():])
		if reader.kernel == "floats" {
			got = float64(math.Float32frombits(pixel[component]))
		}
		if math.Abs(got-want) > want/100 {
			t.Fatalf("the kernel reads pixel %d as %v, want %v", i, got, want)
		}
	}
}

func TestImageRegions(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		type pixel = cl.Vec4[uint8]
		for _, shape := range imageShapes {
			q, m := c.Queue(), closing(t, must(cl.NewImage[pixel](c, shape.kind, cl.Rect(shape.size...), rgba8)))
			model, step := make([]pixel, m.Len()), 0
			rapid.Check(t, func(t *rapid.T) {
				size := []int{1, 1, 1}
				for d, n := range shape.size {
					size[d] = rapid.IntRange(0, n).Draw(t, "size")
				}
				pick := func() (*cl.Image[pixel], []int) {
					at := make([]int, 3)
					for d, n := range shape.size {
						at[d] = rapid.IntRange(0, n-size[d]).Draw(t, "at")
					}
					var indexes []int
					for i := range size[0] * size[1] * size[2] {
						indexes = append(indexes, at[0]+i%size[0]+(at[1]+i/size[0]%size[1])*7+(at[2]+i/size[0]/size[1])*21)
					}
					return must(m.Region(cl.Rect(size...).At(at...))), indexes
				}
				region, indexes := pick()
				values := make([]pixel, len(indexes))
				for i := range values {
					values[i] = pixel{uint8(step), uint8(i), 3, 4}
				}
				switch step++; rapid.IntRange(0, 4).Draw(t, "operation") {
				case 0:
					check(t, region.Write(t.Context(), q, values))
				case 1:
					must(region.WriteAsync(q, values))
				case 2:
					must(region.Fill(q, [4]float64{9, 8, 255, float64(step % 256)}))
					values = slices.Repeat([]pixel{{9, 8, 255, uint8(step)}}, len(values))
				case 3:
					src, from := pick()
					must(region.CopyFrom(q, src))
					for i := range values {
						values[i] = model[from[i]]
					}
				case 4:
					check(t, region.Map(t.Context(), q, cl.MapOverwrite, func(s []pixel, row, plane int) error {
						for i, v := range values {
							s[i%size[0]+i/size[0]%size[1]*row+i/size[0]/size[1]*plane] = v
						}
						return nil
					}))
				}
				for i, at := range indexes {
					model[at] = values[i]
				}
				all, part := make([]pixel, len(model)), make([]pixel, len(values))
				must(region.ReadAsync(q, part))
				check(t, m.Read(t.Context(), q, all))
				equal(t, all, model)
				equal(t, part, values)
			})
		}
	}, hasImages)
}

func TestLargeImageTransfers(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		for kind, size := range map[cl.ImageKind]cl.Box{cl.Image2D: cl.Rect(2001, 1203), cl.Image3D: cl.Rect(301, 203, 37), cl.Image1DArray: cl.Rect(4001, 300)} {
			m := closing(t, must(cl.NewImage[byte](c, kind, size, rgba8)))
			data, got := noise(m.Len(), 0), make([]byte, m.Len())
			check(t, errors.Join(m.Write(t.Context(), c.Queue(), data), m.Read(t.Context(), c.Queue(), got)))
			equal(t, got, data)
		}
	}, hasImages)
}

func TestBadImages(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		q, m := c.Queue(), closing(t, must(cl.NewImage[byte](c, cl.Image2D, cl.Rect(4, 4), rgba8, cl.ReadOnly)))
		fails(t, m.Write(t.Context(), q, make([]byte, 63)), "slice has 63 elements and the image has 64")
		fails(t, errOf(m.Region(cl.Rect(2, 2).At(3))), "not within 4×4×1")
		fails(t, errOf(m.Fill(q, [4]float64{256})), "256 is not a value")
		fails(t, errOf(m.CopyFrom(q, must(m.Region(cl.Rect(2, 2))))), "[2 2] RGBA uint8")
		fails(t, errOf(cl.NewImage[float32](c, cl.Image2D, cl.Rect(1, 1), rgba8)), "float32 is not a channel")
		fails(t, errOf(cl.NewImage[byte](c, cl.Image2D, cl.Rect(1), rgba8)), "2 sizes")
		fails(t, errOf(cl.NewImage[byte](c, cl.Image2D, cl.Rect(1<<30, 1), rgba8)), "past the device's limit")
		fails(t, errOf(cl.NewImage[byte](c, cl.Image2D, cl.Rect(1, 1), cl.ImageFormat{Order: cl.OrderBGRA, Type: cl.ChannelUnorm565})), cl.ErrUnsupported)
		fails(t, errOf(cl.ImageOf(c, image.White)), "past the device's limit")
		fails(t, errOf(cl.ImageOf(c, &image.Gray{Rect: image.Rect(0, 0, 2, 2)})), "fewer pixels")
		fails(t, errOf(cl.ImageOf(c, &image.Gray16{Rect: image.Rect(0, 0, 2, 2)})), "fewer pixels")
		fails(t, errOf(c.NewSampler(cl.SamplerConfig{Addressing: cl.Repeat})), "normalized")

		k := cltest.Kernel(t, c, "kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t s) {}", "k")
		out, s := closing(t, must(m.Like())), closing(t, must(c.NewSampler(cl.SamplerConfig{})))
		empty := closing(t, must(cl.NewImage[byte](c, cl.Image2D, cl.Rect(0, 4), rgba8)))
		check(t, errors.Join(q.Launch(k, cl.Range(1), m, out, s), q.Launch(k, cl.Range(0), empty, empty, s), empty.Read(t.Context(), q, nil)))
		fails(t, q.Launch(k, cl.Range(1), empty, out, s), "it is empty")
		fails(t, q.Launch(k, cl.Range(1), out, m, s), "write_only image2d_t", "ReadOnly")
		fails(t, q.Launch(k, cl.Range(1), must(m.Region(cl.Rect(1, 1))), out, s), "region")
		fails(t, q.Launch(k, cl.Range(1), closing(t, must(cl.NewImage[byte](c, cl.Image1D, cl.Rect(4), rgba8))), out, s), "it is an image1d_t")
		fails(t, q.Launch(k, cl.Range(1), zeros[byte](t, c, 64), out, s), "want read_only image2d_t")
		fails(t, q.Launch(k, cl.Range(1), m, out, int64(1)), "want sampler_t")
	}, hasImages)
}

func TestSamplers(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, "kernel void k(image2d_t m, sampler_t s, float x, global float *out) { out[0] = read_imagef(m, s, (float2)(x, 0.5f)).x; }", "k")
		m := closing(t, must(cl.NewImage[float32](c, cl.Image2D, cl.Rect(4, 1), cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelFloat})))
		check(t, m.Write(t.Context(), c.Queue(), []float32{0: 1, 4: 2, 8: 4, 12: 8, 15: 0}))
		same, out := closing(t, must(cl.AdoptImage[float32](c, must(m.Raw())))), zeros[float32](t, c, 1)
		for _, read := range []struct {
			config  cl.SamplerConfig
			x, want float32
		}{
			{cl.SamplerConfig{}, 9, 8},
			{cl.SamplerConfig{Addressing: cl.ClampToBorder}, 9, 0},
			{cl.SamplerConfig{Linear: true}, 2, 3},
			{cl.SamplerConfig{Addressing: cl.Unchecked}, 2.5, 4},
			{cl.SamplerConfig{Addressing: cl.Repeat, Normalized: true}, 1.3, 2},
			{cl.SamplerConfig{Addressing: cl.MirroredRepeat, Normalized: true}, 1.3, 4},
		} {
			s := must(c.NewSampler(read.config))
			adopted := must(c.AdoptSampler(s.Raw()))
			check(t, errors.Join(s.Close(), c.Queue().Launch(k, cl.Range(1), same, adopted, read.x, out), adopted.Close()))
			equal(t, cltest.Read(t, out), []float32{read.want})
		}
	}, hasImages)
}

func TestObjectsThroughTypedefs(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		m, s := closing(t, must(cl.ImageOf(c, &image.NRGBA{Pix: []byte{255, 0, 0, 0}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}))), must(c.NewSampler(cl.SamplerConfig{}))
		defer s.Close()
		for _, params := range []string{"image2d_t m, S s", "P m, sampler_t s"} {
			k := cltest.Kernel(t, c, "typedef sampler_t S; typedef read_only image2d_t P; kernel void k("+params+
				", global float *out) { out[0] = read_imagef(m, s, (int2)(5, 0)).x; }", "k")
			out := zeros[float32](t, c, 1)
			fails(t, c.Queue().Launch(k, cl.Range(1), out, s, out), "want read_only image2d_t")
			if err := c.Queue().Launch(k, cl.Range(1), m, s, out); err != nil {
				fails(t, err, cl.ErrUnsupported, "declare it as")
			} else {
				equal(t, cltest.Read(t, out), []float32{1})
			}
		}
	}, hasImages)
}

func TestImageOverABuffer(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := cltest.Kernel(t, c, "kernel void k(read_only image1d_buffer_t m, global uint4 *out) { out[0] = read_imageui(m, 1); }", "k")
		b, out := cltest.Buffer(t, c, []byte{1, 2, 3, 4, 5, 6, 7, 8}), zeros[uint32](t, c, 4)
		m := must(cl.ImageOver(b, rgba8))
		check(t, c.Queue().Launch(k, cl.Range(1), m, out))
		equal(t, cltest.Read(t, out), []uint32{5, 6, 7, 8})
		check(t, must(m.Region(cl.Rect(1).At(1))).Write(t.Context(), c.Queue(), []byte{9, 9, 9, 9}))
		got := make([]byte, 8)
		check(t, m.Read(t.Context(), c.Queue(), got))
		equal(t, got, []byte{1, 2, 3, 4, 9, 9, 9, 9})
		equal(t, cltest.Read(t, b), got)
		fails(t, errOf(cl.ImageOver(must(b.Slice(0, 3)), rgba8)), "not whole pixels")
		if check(t, b.Close()); !m.Closed() {
			t.Error("the image outlived its buffer")
		}
	}, hasImages)
}

func TestCommandsOnAnImageOverABuffer(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const n = 64
		want := noise(4*n, 0)
		q, b, out := c.Queue(), cltest.Buffer(t, c, want), zeros[byte](t, c, 4*n)
		m, alias := must(cl.ImageOver(b, rgba8)), must(cl.ImageOver(b, rgba8))
		plain := closing(t, must(m.Like()))
		pixels := func(m *cl.Image[byte], lo, hi int) *cl.Image[byte] { return must(m.Region(cl.Rect(hi - lo).At(lo))) }
		must(m.CopyToBuffer(q, out))
		equal(t, cltest.Read(t, out), want)
		must(plain.CopyFrom(q, m))
		must(pixels(m, 5, 9).CopyFrom(q, pixels(plain, 1, 5)))
		copy(want[4*5:4*9], want[4:])
		for _, from := range []*cl.Image[byte]{m, alias} {
			must(pixels(m, 1, n).CopyFrom(q, pixels(from, 0, n-1)))
			copy(want[4:], want)
		}
		must(pixels(m, 1, n).CopyFromBuffer(q, must(b.Slice(1, 4*n-3))))
		copy(want[4:], want[1:])
		equal(t, cltest.Read(t, b), want)

		if _, err := pixels(m, 1, 3).Fill(q, [4]float64{1, 2, 3, 4}); err != nil {
			fails(t, err, cl.ErrUnsupported, "fill the buffer")
		} else {
			copy(want[4:], []byte{1, 2, 3, 4, 1, 2, 3, 4})
		}
		equal(t, cltest.Read(t, b), want)

		hidden := must(cl.ImageOver(cltest.Buffer(t, c, noise(4*n, 1), cl.HostNoAccess), rgba8))
		if _, err := hidden.CopyToBuffer(q, out); err != nil {
			fails(t, err, cl.ErrUnsupported, "through the host")
		} else {
			equal(t, cltest.Read(t, out), noise(4*n, 1))
		}

		odd := closing(t, must(cl.BufferOver(c, make([]float32, 1024)[1:5])))
		fails(t, errOf(cl.ImageOver(odd, cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelFloat})), "not aligned to the 16 bytes")
	}, hasImages)
}

func TestPicturesGoThereAndBack(t *testing.T) {
	r := image.Rect(-3, 2, 10, 11)
	paint := func(m draw.Image) image.Image {
		for i := range r.Dx() * r.Dy() {
			m.Set(r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx(), color.NRGBA64{uint16(i * 501), uint16(i * 7919), 40000, uint16(65535 - i*300)})
		}
		return m
	}
	pictures := []image.Image{
		paint(image.NewRGBA(r)), paint(image.NewNRGBA(r)), paint(image.NewGray(r)), paint(image.NewGray16(r)), paint(image.NewRGBA64(r)),
		paint(image.NewNRGBA64(r)), paint(image.NewAlpha(r)), paint(image.NewAlpha16(r)), paint(image.NewCMYK(r)),
		paint(image.NewPaletted(r, append(color.Palette{color.NRGBA{200, 100, 0, 99}}, palette.WebSafe...))),
		paint(image.NewPaletted(r, color.Palette{color.RGBA{90, 9, 1, 200}, color.White})),
	}
	for ratio := image.YCbCrSubsampleRatio444; ratio <= image.YCbCrSubsampleRatio410; ratio++ {
		m := image.NewNYCbCrA(image.Rect(0, 0, 13, 11), ratio)
		for i, plane := range [][]byte{m.Y, m.Cb, m.Cr, m.A} {
			copy(plane, noise(len(plane), 50*i))
		}
		pictures = append(pictures, m, &m.YCbCr)
	}
	for _, m := range pictures {
		part := m.(interface {
			SubImage(image.Rectangle) image.Image
		}).SubImage(image.Rect(1, 3, 8, 11))
		pictures = append(pictures, part)
	}
	pictures = append(pictures, struct{ image.Image }{pictures[4]}, image.NewRGBA(image.Rectangle{}))
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		for _, want := range pictures {
			m := closing(t, must(cl.ImageOf(c, want)))
			got, at := must(m.ToImage(t.Context(), c.Queue())), want.Bounds().Min
			if got.Bounds() != want.Bounds().Sub(at) {
				t.Fatalf("a %T of %v came back as %v", want, want.Bounds(), got.Bounds())
			}
			// YCbCr and CMYK convert to 16 bits with more precision than 8 can hold.
			slack := map[color.Model]float64{color.YCbCrModel: 257, color.NYCbCrAModel: 257, color.CMYKModel: 257}
			for i := range got.Bounds().Dx() * got.Bounds().Dy() {
				x, y := i%got.Bounds().Dx(), i/got.Bounds().Dx()
				r1, g1, b1, a1 := got.At(x, y).RGBA()
				r2, g2, b2, a2 := want.At(at.X+x, at.Y+y).RGBA()
				for _, pair := range [][2]uint32{{r1, r2}, {g1, g2}, {b1, b2}, {a1, a2}} {
					_, paletted := want.(*image.Paletted)
					if d := math.Abs(float64(pair[0]) - float64(pair[1])); d > 0 && (paletted || d > slack[want.ColorModel()]) {
						t.Fatalf("pixel %d, %d of a %T is %v, want %v", x, y, want, got.At(x, y), want.At(at.X+x, at.Y+y))
					}
				}
			}
		}
		for _, format := range []cl.ImageFormat{{Order: cl.OrderRGBA, Type: cl.ChannelFloat}, {Order: cl.OrderBGRA, Type: cl.ChannelUnorm8}} {
			m := closing(t, must(cl.NewImage[byte](c, cl.Image2D, cl.Rect(1, 1), format)))
			must(m.Fill(c.Queue(), [4]float64{2, 0.2, -1, 1}))
			if got := color.NRGBAModel.Convert(must(m.ToImage(t.Context(), c.Queue())).At(0, 0)); got != (color.NRGBA{255, 51, 0, 255}) {
				t.Errorf("%v gives %v", format, got)
			}
		}
	}, hasImages)
}
