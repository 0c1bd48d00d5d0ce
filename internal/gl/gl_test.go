package gl

import (
	"errors"
	"slices"
	"testing"

	"github.com/gocl/gocl/internal/ffi"
)

func TestVersions(t *testing.T) {
	for text, want := range map[string]struct{ es, ok bool }{
		"4.6.0 NVIDIA 580.65":              {false, true},
		"3.2 (Core Profile) Mesa 22.3.6":   {false, true},
		"4.1 Metal - 88":                   {false, true},
		"3.1 Mesa 22.3.6":                  {false, false},
		"2.1 Metal - 88":                   {false, false},
		"OpenGL ES 3.1 Mesa 22.3.6":        {true, true},
		"OpenGL ES 3.0 (ANGLE 2.1.0)":      {true, false},
		"OpenGL ES-CM 1.1 with no shaders": {false, false},
		"":                                 {false, false},
	} {
		if es, err := checkVersion(text); es != want.es || errors.Is(err, errors.ErrUnsupported) == want.ok {
			t.Errorf("%q: got %v, %v", text, es, err)
		}
	}
}

func TestApplesStackLayout(t *testing.T) {
	for name, want := range map[string][]uintptr{
		"glTexSubImage3D":   {9 | 10<<32, 11},
		"glBlitFramebuffer": {9 | 10<<32},
		"glTexSubImage2D":   {9},
	} {
		args := [ffi.MaxArgs]uintptr{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
		if packStack(name, &args); !slices.Equal(args[8:8+len(want)], want) {
			t.Errorf("%s: got %#x, want %#x", name, args[8:], want)
		}
	}
}
