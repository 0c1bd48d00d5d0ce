//go:build linux

package clgl_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/gl"
	"github.com/gocl/gocl/internal/gltest"
	"github.com/gocl/gocl/internal/testenv"
)

func (r *rig) wrap(p picture, access ...cl.MemOption) (*cl.Image[byte], error) {
	if p.target == renderbuffer {
		return clgl.Renderbuffer[byte](r.c, p.name, access...)
	}
	return clgl.Texture[byte](r.c, p.target, p.name, p.level, access...)
}

func gradient(size ...int) (pixels []byte) {
	size = append(slices.Clip(size), 1)
	for z := range size[2] {
		for y := range size[1] {
			for x := range size[0] {
				pixels = append(pixels, byte(x), byte(2*y), byte(3*z), 255)
			}
		}
	}
	return pixels
}

// noise avoids the bytes that make a NaN, an infinity, a denormal or the second value for -1.
func noise(n, seed int) []byte {
	data := make([]byte, n)
	for i := range data {
		v := (i + seed) * 2654435761 >> 13
		data[i] = byte(8+v%112) | byte(v>>7)&0x80
	}
	return data
}

func TestGradientShowsInOpenGL(t *testing.T) {
	each(t, func(r *rig) {
		flat := r.kernel("gradient2")
		for _, p := range []picture{
			r.newTexture(clgl.Texture2D, rgba8, 0, 37, 19),
			r.newTexture(clgl.Texture2D, rgba8, 2, 9, 5),
			r.newTexture(clgl.CubeNegativeY, rgba8, 1, 6, 6),
			r.newRenderbuffer(rgba8, 0, 21, 10),
			r.newTexture(clgl.Texture3D, rgba8, 0, 7, 6, 5),
			r.newTexture(clgl.Texture3D, rgba8, 1, 3, 4, 2),
		} {
			m, want := must(r.wrap(p, cl.WriteOnly)), gradient(p.size...)
			r.Log(m, clgl.ModeOf(m))
			switch {
			case len(p.size) == 2:
				r.launch(flat, cl.Range(p.size...), m)
			case r.writesVolumes():
				r.launch(r.kernel("gradient3"), cl.Range(p.size...), m)
			default:
				check(r, r.acquire(func() error { return m.Write(r.Context(), r.q, want) }, m))
			}
			testenv.Equal(r, r.pixels(p), want)
			if w, h, _ := m.Size(); w != p.size[0] || h != p.size[1] || m.Format() != (cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelUnorm8}) {
				r.Fatalf("%v wraps %v", m, p)
			}
		}
	}, allSystems...)
}

func TestKernelReadsWhatOpenGLWrote(t *testing.T) {
	each(t, func(r *rig) {
		k, to := r.kernel("invert"), r.newTexture(clgl.Texture2D, rgba8, 0, 13, 7)
		dst := must(r.wrap(to, cl.WriteOnly))
		for _, from := range []picture{r.newTexture(clgl.Texture2D, rgba8, 1, 13, 7), r.newRenderbuffer(rgba8, 0, 13, 7)} {
			src := must(r.wrap(from, cl.ReadOnly))
			for frame := range 3 {
				want := noise(from.bytes(), frame)
				r.setPixels(from, want)
				check(r, r.acquire(func() error { return r.q.Launch(k, cl.Range(13, 7), src, dst) }, src, dst))
				for i := range want {
					want[i] = ^want[i]
				}
				testenv.Equal(r, r.pixels(to), want)
			}
		}
	}, allSystems...)
}

// roundTrip sends pixels each way. It returns false if the device lacks the format.
func (r *rig) roundTrip(t testenv.Fataler, p picture) bool {
	t.Helper()
	there, back := noise(p.bytes(), 1), noise(p.bytes(), 2)
	r.setPixels(p, there)
	m, err := r.wrap(p)
	if errors.Is(err, raw.IMAGE_FORMAT_NOT_SUPPORTED) {
		fails(t, err, cl.ErrUnsupported)
		return false
	}
	check(t, err)
	defer m.Close()
	got := read[byte](r, m)
	check(t, r.acquire(func() error { return m.Write(r.Context(), r.q, back) }, m))
	if !slices.Equal(got, there) || !slices.Equal(r.pixels(p), back) {
		t.Fatalf("%+v as %v, %v: right in OpenCL: %v, in OpenGL: %v", p, m, clgl.ModeOf(m), slices.Equal(got, there), slices.Equal(r.pixels(p), back))
	}
	return true
}

func TestEveryFormat(t *testing.T) {
	each(t, func(r *rig) {
		done := 0
		for _, f := range gl.Formats {
			if r.roundTrip(r, r.newTexture(clgl.Texture2D, f, 0, 5, 3)) {
				done++
			}
			if t := f.CL.ImageChannelDataType; t != raw.SNORM_INT8 && t != raw.SNORM_INT16 { // OpenGL need not draw to those
				r.roundTrip(r, r.newRenderbuffer(f, 0, 5, 3))
			}
		}
		if required := 10; done < required {
			r.Fatalf("%d formats work, and OpenCL requires %d", done, required)
		}
	})
}

func TestFormatsHaveOpenGLsMeaning(t *testing.T) {
	withGL(t, func(r *rig) {
		const redType, redSize, greenSize, alphaSize = 0x8C10, 0x805C, 0x805D, 0x805F
		const unorm, snorm, float, signed, unsigned = 0x8C17, 0x8F9C, 0x1406, 0x1404, 0x1405
		meanings := map[raw.ChannelType][2]uint32{
			raw.UNORM_INT8: {unorm, 8}, raw.UNORM_INT16: {unorm, 16}, raw.SNORM_INT8: {snorm, 8}, raw.SNORM_INT16: {snorm, 16},
			raw.HALF_FLOAT: {float, 16}, raw.FLOAT: {float, 32},
			raw.SIGNED_INT8: {signed, 8}, raw.SIGNED_INT16: {signed, 16}, raw.SIGNED_INT32: {signed, 32},
			raw.UNSIGNED_INT8: {unsigned, 8}, raw.UNSIGNED_INT16: {unsigned, 16}, raw.UNSIGNED_INT32: {unsigned, 32},
		}
		for _, f := range gl.Formats {
			p := r.newTexture(clgl.Texture2D, f, 0, 1, 1)
			get := func(param uintptr) uint32 { return r.gl.Get("glGetTexLevelParameteriv", uintptr(p.target), 0, param) }
			bits := get(redSize) + get(greenSize) + 2*get(alphaSize)
			if meanings[f.CL.ImageChannelDataType] != [2]uint32{get(redType), get(redSize)} || int(bits) != 8*f.PixelSize {
				r.Errorf("%+v has %d bits, in channels of the type %#x", f, bits, get(redType))
			}
		}
	}, gltest.GLX)
}

func TestAnyShapeGoesThereAndBack(t *testing.T) {
	dimensions := map[clgl.Target]int{
		clgl.Texture1D: 1, clgl.Texture2D: 2, clgl.Texture3D: 3, clgl.Texture1DArray: 2, clgl.Texture2DArray: 3,
		clgl.TextureRectangle: 2, clgl.CubePositiveX: 2, clgl.CubeNegativeZ: 2, renderbuffer: 2,
	}
	each(t, func(r *rig) {
		const r8, rg16f, rgba32f, rgba16ui = 0x8229, 0x822F, 0x8814, 0x8D76
		rapid.Check(r.T, func(t *rapid.T) {
			target := rapid.SampledFrom(slices.Sorted(maps.Keys(dimensions))).Draw(t, "target")
			format := gl.Formats[rapid.SampledFrom([]gl.Enum{rgba8.Internal, r8, rg16f, rgba32f, rgba16ui}).Draw(t, "format")]
			size := rapid.SliceOfN(rapid.IntRange(1, 19), dimensions[target], dimensions[target]).Draw(t, "size")
			level := rapid.IntRange(0, 2).Draw(t, "level")
			switch target {
			case renderbuffer:
				r.roundTrip(t, r.newRenderbuffer(format, 0, size[0], size[1]))
				return
			case clgl.CubePositiveX, clgl.CubeNegativeZ:
				size[1] = size[0]
			case clgl.TextureRectangle, clgl.Texture1DArray, clgl.Texture2DArray:
				level = 0
			}
			r.roundTrip(t, r.newTexture(target, format, level, size...))
		})
	})
}

func TestLargeFrame(t *testing.T) {
	each(t, func(r *rig) {
		if !r.roundTrip(r, r.newTexture(clgl.Texture2D, rgba8, 0, 1283, 1021)) {
			r.Fatal("the device lacks RGBA8")
		}
	})
}

// An old program gives no size for the channels, and leaves the texture incomplete for its default filter.
func TestTextureOfOpenGL1(t *testing.T) {
	each(t, func(r *rig) {
		p := picture{clgl.Texture2D, r.gl.Get("glGenTextures", 1), 0, rgba8, []int{8, 4}}
		r.gl.Call("glBindTexture", p.bindAs(), uintptr(p.name))
		r.gl.Call("glTexImage2D", p.bindAs(), 0, rgba, 8, 4, 0, rgba, unsignedByte, 0)
		m := must(clgl.Texture[cl.Vec4[uint8]](r.c, p.target, p.name, 0))
		r.Log(clgl.ModeOf(m))
		r.launch(r.kernel("gradient2"), cl.Range(8, 4), m)
		testenv.Equal(r, r.pixels(p), gradient(8, 4))
	})
}

func TestCallersStateIsKeptAndDoesNotMatter(t *testing.T) {
	each(t, func(r *rig) {
		pictures := []picture{
			r.newTexture(clgl.Texture2D, rgba8, 1, 5, 3), r.newTexture(clgl.Texture3D, rgba8, 0, 5, 3, 2), r.newRenderbuffer(rgba8, 0, 5, 3),
		}
		if r.gl.System != gltest.GLES {
			pictures = append(pictures, r.newTexture(clgl.Texture2D, gl.Formats[0x8814], 0, 5, 3))
		}
		for _, p := range pictures {
			r.setPixels(p, noise(p.bytes(), 1))
		}
		buffer := r.newBuffer(count(9, 0))

		settings := r.awkwardState()
		r.gl.Call("glActiveTexture", 0x84C3)
		for _, s := range settings {
			r.gl.Call(s.function, s.target, s.value)
		}
		r.gl.Call("glScissor", 0, 0, 1, 1)
		r.noGLError()

		testenv.Equal(r, read[int32](r, must(clgl.Buffer[int32](r.c, buffer))), count(9, 0))
		for _, p := range pictures {
			m := must(r.wrap(p))
			testenv.Equal(r, read[byte](r, m), noise(p.bytes(), 1))
			check(r, r.acquire(func() error { return m.Write(r.Context(), r.q, noise(p.bytes(), 2)) }, m))
		}
		fails(r, errOf(clgl.Texture[byte](r.c, clgl.Texture2D, pictures[0].name, 5)), raw.INVALID_MIP_LEVEL)
		check(r, r.c.Close())

		for _, s := range settings {
			if got := r.gl.Get("glGetIntegerv", s.query); uintptr(got) != s.value {
				r.Errorf("the state %#x of %s is %d, and was %d", s.query, s.function, got, s.value)
			}
			r.gl.Call(s.function, s.target, map[bool]uintptr{true: 1}[s.target == packAlignment || s.target == unpackAlignment])
		}
		for _, p := range pictures {
			testenv.Equal(r, r.pixels(p), noise(p.bytes(), 2))
		}
	}, allSystems...)
}

type setting struct {
	function             string
	target, query, value uintptr
}

// awkwardState lists all that could spoil a transfer.
func (r *rig) awkwardState() []setting {
	buffer := func() uintptr { return uintptr(r.newBuffer(count(1, 0))) }
	fresh := func(function string) uintptr { return uintptr(r.gl.Get(function, 1)) }
	list := []setting{
		{"glBindBuffer", 0x88EB, 0x88ED, buffer()}, {"glBindBuffer", 0x88EC, 0x88EF, buffer()},
		{"glBindBuffer", 0x8F36, 0x8F36, buffer()}, {"glBindBuffer", 0x8F37, 0x8F37, buffer()},
		{"glBindBuffer", arrayBuffer, 0x8894, buffer()},
		{"glBindTexture", 0x0DE1, 0x8069, fresh("glGenTextures")}, {"glBindTexture", 0x806F, 0x806A, fresh("glGenTextures")},
		{"glBindRenderbuffer", renderbuffer, 0x8CA7, fresh("glGenRenderbuffers")},
		{"glBindFramebuffer", readFramebuffer, 0x8CAA, fresh("glGenFramebuffers")},
		{"glBindFramebuffer", 0x8CA9, 0x8CA6, fresh("glGenFramebuffers")},
		{"glEnable", 0x0C11, 0x0C11, 1}, {"glEnable", 0x8C89, 0x8C89, 1},
	}
	stores := map[uintptr]uintptr{
		packAlignment: 8, 0x0D02: 11, 0x0D03: 2, 0x0D04: 3,
		unpackAlignment: 8, 0x0CF2: 12, 0x0CF3: 4, 0x0CF4: 5, 0x806D: 1, 0x806E: 9,
	}
	if r.gl.System != gltest.GLES {
		maps.Copy(stores, map[uintptr]uintptr{0x0D00: 1, 0x0CF0: 1, 0x806B: 2, 0x806C: 7})
	}
	for param, value := range stores {
		list = append(list, setting{"glPixelStorei", param, param, value})
	}
	return list
}

func TestWrongObjects(t *testing.T) {
	each(t, func(r *rig) {
		const rgb8, depth24, texture2DMultisample = 0x8051, 0x81A6, 0x9100
		texture, empty := r.newTexture(clgl.Texture2D, rgba8, 1, 4, 4), r.gl.Get("glGenTextures", 1)
		r.gl.Call("glBindTexture", texture.bindAs(), uintptr(empty))
		buffer := r.newBuffer(count(9, 0))
		wrap := func(p picture) error { return errOf(r.wrap(p)) }
		level := func(target clgl.Target, name uint32, level int) error {
			return errOf(clgl.Texture[byte](r.c, target, name, level))
		}
		fails(r, errOf(clgl.Buffer[int32](r.c, 777)), "clgl: wrap buffer 777", raw.INVALID_GL_OBJECT)
		fails(r, errOf(clgl.Buffer[int32](r.c, 0)), raw.INVALID_GL_OBJECT)
		fails(r, errOf(clgl.Renderbuffer[byte](r.c, 777)), "renderbuffer 777", raw.INVALID_GL_OBJECT)
		fails(r, level(clgl.Texture2D, 777, 0), "texture 777", raw.INVALID_GL_OBJECT)
		fails(r, level(clgl.Texture3D, texture.name, 0), "target", raw.INVALID_GL_OBJECT)
		fails(r, level(texture2DMultisample, texture.name, 0), cl.ErrUnsupported)
		fails(r, level(clgl.Texture2D, empty, 0), "no storage")
		for _, n := range []int{-1, 2, 30, 1 << 32} {
			fails(r, level(clgl.Texture2D, texture.name, n), raw.INVALID_MIP_LEVEL)
		}
		fails(r, wrap(r.newTexture(clgl.Texture2D, gl.Format{Internal: rgb8}, 0, 4, 4)), cl.ErrUnsupported, "0x8051")
		fails(r, wrap(r.newRenderbuffer(gl.Format{Internal: depth24}, 0, 4, 4)), cl.ErrUnsupported)
		fails(r, wrap(r.newRenderbuffer(rgba8, 4, 4, 4)), cl.ErrUnsupported, "multisampled")
		fails(r, errOf(clgl.Texture[float32](r.c, clgl.Texture2D, texture.name, 0)), "float32")
		fails(r, errOf(clgl.Buffer[float64](r.c, buffer)), "36 bytes", "whole elements")
		fails(r, errOf(clgl.Buffer[bool](r.c, buffer)), "bool")
		fails(r, errOf(clgl.Buffer[struct{}](r.c, buffer)), "element type")
		fails(r, errOf(clgl.Buffer[int32](r.c, buffer, cl.ReadOnly, cl.WriteOnly)), "access")
		fails(r, errOf(clgl.Buffer[int32](r.c, buffer, cl.Pinned)), "access")
		fails(r, errOf(clgl.Buffer[int32](nil, buffer)), "nil")
		if uint8(r.gl.Call("glIsTexture", 777)) != 0 || uint8(r.gl.Call("glIsBuffer", 777)) != 0 {
			r.Fatal("a wrong name was created")
		}
	})
}
