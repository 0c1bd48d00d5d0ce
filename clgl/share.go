package clgl

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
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

// A loan is the shared objects of one Acquire. It has references of its own to them, the queue and the
// context, so it can give them back whatever has been closed meanwhile.
type loan struct {
	q       *cl.Queue
	context raw.Context
	queue   raw.CommandQueue
	objects []*object
	handles []raw.Mem
}

// borrow takes shared objects from OpenGL, whose commands have ended.
func borrow(q *cl.Queue, items []item) (*loan, error) {
	l := &loan{q: q}
	var missing []raw.Mem
	for _, it := range items {
		if !it.isShared() {
			continue
		}
		handle, err := it.memory.Raw()
		if err == nil {
			err = raw.RetainMemObject(handle)
		}
		if err != nil {
			l.free()
			return nil, err
		}
		l.objects, l.handles = append(l.objects, it.object), append(l.handles, handle)
		if !it.lent {
			missing = append(missing, handle)
		}
	}
	if err := l.take(missing); err != nil {
		l.free()
		return nil, err
	}
	return l, nil
}

// take may overtake commands that cl still holds. That is harmless: none of them uses these objects.
func (l *loan) take(handles []raw.Mem) error {
	context, queue := l.q.Context().Raw(), l.q.Raw()
	if context == 0 || queue == 0 {
		return fmt.Errorf("the queue is %w", cl.ErrClosed)
	}
	if err := raw.RetainContext(context); err != nil {
		return err
	}
	l.context = context
	if err := raw.RetainCommandQueue(queue); err != nil {
		return err
	}
	if l.queue = queue; len(handles) == 0 {
		return nil
	}
	if err := extensionsOf(l.q.Device()).EnqueueAcquireGLObjects(queue, uint32(len(handles)), &handles[0], 0, nil, nil); err != nil {
		return err
	}
	l.mark(true)
	if l.q.Options()&cl.OutOfOrder != 0 {
		return raw.EnqueueBarrierWithWaitList(queue, 0, nil, nil)
	}
	return nil
}

// giveBack enqueues the release after all of the queue's commands, and returns their failure if it had
// to wait for them. If ctx ends before the driver has them all, the objects stay lent.
func (l *loan) giveBack(ctx context.Context) error {
	var workErr error
	if !l.driverHasAll() {
		if workErr = l.q.Finish(ctx); workErr != nil && ctx.Err() != nil {
			return workErr
		}
	}
	err := extensionsOf(l.q.Device()).EnqueueReleaseGLObjects(l.queue, uint32(len(l.handles)), &l.handles[0], 0, nil, nil)
	if err == nil {
		l.mark(false)
	}
	if l.q.Closed() { // so the caller cannot wait on it
		err = cmp.Or(err, raw.Finish(l.queue))
	}
	return cmp.Or(workErr, err)
}

// driverHasAll enqueues a barrier, and reports whether the driver has it. If cl still holds it, behind
// other commands, the release would overtake those.
func (l *loan) driverHasAll() bool {
	barrier, err := l.q.Barrier()
	if err != nil {
		return false
	}
	defer runtime.KeepAlive(barrier)
	handle, err := barrier.Raw()
	if err != nil {
		return false
	}
	command, err := query.Value[raw.CommandType](query.Of(raw.GetEventInfo, handle, raw.EVENT_COMMAND_TYPE))
	return err == nil && command != raw.COMMAND_USER
}

func (l *loan) mark(lent bool) {
	for _, o := range l.objects {
		o.lent = lent
	}
}

func (l *loan) free() {
	for _, handle := range l.handles {
		_ = raw.ReleaseMemObject(handle)
	}
	if l.queue != 0 {
		_ = raw.ReleaseCommandQueue(l.queue)
	}
	if l.context != 0 {
		_ = raw.ReleaseContext(l.context)
	}
}
