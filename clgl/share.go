package clgl

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/gl"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
)

// checkAsking returns why the device must not be asked to share with g. Drivers that cannot share
// accept such a context, and crash later.
func checkAsking(d *cl.Device, g *gl.Context) error {
	switch {
	case !cl.WithGLSharing()(d):
		return fmt.Errorf("%s has no cl_khr_gl_sharing", d.Name())
	case !quirks.MayShareWith(d.Platform().Name(), g.Vendor):
		return fmt.Errorf("%s cannot share with %s", d.Name(), g.Renderer)
	}
	return nil
}

func extensionsOf(d *cl.Device) *raw.Extensions { return raw.ExtensionsOf(d.Platform().Raw()) }

// claimsToDrive reports whether the device's driver says that g runs on it.
func claimsToDrive(d *cl.Device, g *gl.Context) bool {
	properties, err := g.Properties()
	if err != nil || checkAsking(d, g) != nil {
		return false
	}
	properties = append(properties, raw.CONTEXT_PLATFORM, raw.ContextProperties(d.Platform().Raw()), 0)
	id, err := query.Value[raw.DeviceID](func(size uintptr, value unsafe.Pointer, sizeRet *uintptr) error {
		return extensionsOf(d).GetGLContextInfoKHR(&properties[0], raw.CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, size, value, sizeRet)
	})
	return err == nil && id == d.Raw()
}

// newSharingContext returns a context that has proved to share a buffer with g.
func newSharingContext(g *gl.Context, devices []*cl.Device) (*cl.Context, error) {
	properties, err := g.Properties()
	for _, d := range devices {
		err = cmp.Or(err, checkAsking(d, g))
	}
	if err != nil {
		return nil, err
	}
	var options []cl.ContextOption
	for pair := range slices.Chunk(properties, 2) {
		options = append(options, cl.ContextProperty(pair[0], pair[1]))
	}
	c, err := cl.NewContext(devices, options...)
	if err == nil {
		err = g.WithProbe(func(name uint32) error {
			handle, err := createShared(c, gl.Ref{Target: gl.Buffer, Name: name}, 0)
			if err != nil {
				return err
			}
			return raw.ReleaseMemObject(handle)
		})
	}
	if err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("%s refuses to share with %s over %s: %w", devices[0].Name(), g.Renderer, g.System(), err)
	}
	return c, nil
}

func createShared(c *cl.Context, r gl.Ref, access cl.MemOption) (raw.Mem, error) {
	ext, flags := extensionsOf(c.Queue().Device()), cmp.Or(raw.MemFlags(access), raw.MEM_READ_WRITE)
	switch r.Target {
	case gl.Buffer:
		return ext.CreateFromGLBuffer(c.Raw(), flags, r.Name)
	case gl.Renderbuffer:
		return ext.CreateFromGLRenderbuffer(c.Raw(), flags, r.Name)
	default:
		return ext.CreateFromGLTexture(c.Raw(), flags, uint32(r.Target), int32(r.Level), r.Name)
	}
}
