//go:build linux

package clgl_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/gltest"
	"github.com/gocl/gocl/internal/testdriver"
)

func TestEachDriverCallFails(t *testing.T) {
	withGL(t, func(r *rig) {
		name, texture := r.newBuffer(count(4, 0)), r.newTexture(clgl.Texture2D, rgba8, 0, 2, 2)
		testdriver.Sweep(r.T, func() error {
			r.updateBuffer(name, count(4, 0))
			r.setPixels(texture, make([]byte, 16))
			c, err := clgl.Open(clgl.Auto)
			if err != nil {
				return err
			}
			defer c.Close()
			b, bufferErr := clgl.Buffer[int32](c, name)
			m, imageErr := clgl.Texture[byte](c, texture.target, texture.name, 0)
			if err := cmp.Or(bufferErr, imageErr); err != nil {
				return err
			}
			got, q := make([]int32, 4), c.Queue()
			err = c.Acquire(r.Context(), q, func() error {
				return cmp.Or(b.Read(r.Context(), q, got), b.Write(r.Context(), q, count(4, 7)), m.Write(r.Context(), q, gradient(2, 2)))
			}, b, m)
			if err == nil && (!slices.Equal(append(got, r.bufferData(name, 4)...), append(count(4, 0), count(4, 7)...)) || !slices.Equal(r.pixels(texture), gradient(2, 2))) {
				return testdriver.ErrWrong
			}
			return err
		})
	}, gltest.GLX)
}
