package clgl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/internal/gl"
	"github.com/gocl/gocl/internal/quirks"
)

// A Mode is how OpenCL reaches OpenGL's objects.
type Mode int

const (
	// Auto asks for Shared where the driver can do that, and for Copied elsewhere.
	Auto Mode = iota
	// Shared is true sharing, with no copies. Asking for it makes anything less an error.
	Shared
	// Copied gives OpenCL a twin of each object, which [Context.Acquire] keeps up to date.
	Copied
)

func (m Mode) String() string {
	if m.check() != nil {
		return fmt.Sprintf("Mode(%d)", int(m))
	}
	return [...]string{"auto", "shared", "copied"}[m]
}

func (m Mode) check() error {
	if m < Auto || m > Copied {
		return fmt.Errorf("unknown mode %d", int(m))
	}
	return nil
}

// A Context is an OpenCL context that works on the objects of one OpenGL context. An OpenGL context can
// have any number of them.
type Context struct {
	*cl.Context

	gl         *gl.Context
	keeper     *keeper
	asked, got Mode
	whyCopied  error
}

// Open makes a context for the OpenGL context that is current on the calling thread. Among the devices
// that pass the filters and GOCL_DEVICE, it takes the one that drives OpenGL, or else the best.
func Open(mode Mode, filters ...cl.Filter) (*Context, error) {
	return newContext("open", mode, func(g *gl.Context) ([][]*cl.Device, error) {
		devices, err := cl.DefaultDevices(filters...)
		if err != nil {
			return nil, fmt.Errorf("%w%s", err, quirks.LoadOrderHint(runtime.GOOS))
		}
		if i := driverOf(g, devices); i > 0 {
			devices = slices.Concat(devices[i:i+1], devices[:i], devices[i+1:])
		}
		return slices.Collect(slices.Chunk(devices, 1)), nil
	})
}

// driverOf returns the index of the device that drives g, or -1.
func driverOf(g *gl.Context, devices []*cl.Device) int {
	if i := slices.IndexFunc(devices, func(d *cl.Device) bool { return claimsToDrive(d, g) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(devices, func(d *cl.Device) bool { return d.Name() != "" && strings.Contains(g.Renderer, d.Name()) })
}

// NewContext is like [Open], on the given devices of one platform. It shares only if all of them can.
// For devices of several platforms, make a context on each.
func NewContext(mode Mode, devices ...*cl.Device) (*Context, error) {
	return newContext("create context", mode, func(*gl.Context) ([][]*cl.Device, error) {
		return [][]*cl.Device{devices}, nil
	})
}

func newContext(op string, mode Mode, candidates func(*gl.Context) ([][]*cl.Device, error)) (*Context, error) {
	if err := mode.check(); err != nil {
		return nil, fail(op, err)
	}
	runtime.LockOSThread() // so that a caller who has not gets an error, or a call that works
	defer runtime.UnlockOSThread()
	g, err := gl.Current()
	if err != nil {
		return nil, fail(op, err)
	}
	c := &Context{gl: g, asked: mode}
	sets, err := candidates(g)
	if err == nil {
		err = c.create(sets)
	}
	if err == nil {
		c.keeper, err = newKeeper(c.Context)
	}
	if err != nil {
		_ = c.Context.Close()
		g.Close()
		return nil, fail(op, err)
	}
	return c, nil
}

// create takes the first set of devices that shares, or else copies on the first.
func (c *Context) create(sets [][]*cl.Device) (err error) {
	if len(sets[0]) == 0 || slices.Contains(sets[0], nil) {
		_, err = cl.NewContext(sets[0]) // which has the words for it
		return err
	}
	for _, devices := range sets {
		if c.asked == Copied {
			c.whyCopied = errors.New("copying was asked for")
			break
		}
		if c.Context, err = newSharingContext(c.gl, devices); err == nil {
			c.got, c.whyCopied = Shared, nil
			return nil
		}
		if c.whyCopied == nil {
			c.whyCopied = err
		}
	}
	if c.asked == Shared {
		return fmt.Errorf("%w: %w", cl.ErrUnsupported, c.whyCopied)
	}
	c.got = Copied
	c.Context, err = cl.NewContext(sets[0])
	return err
}

// Mode returns Shared or Copied. See also [ModeOf].
func (c *Context) Mode() Mode {
	if c == nil {
		return Auto
	}
	return c.got
}

// WhyCopied returns what keeps the context from sharing, or nil if it shares.
func (c *Context) WhyCopied() error {
	if c == nil {
		return nil
	}
	return c.whyCopied
}

// enter starts a call that uses OpenGL, which the caller ends with runtime.UnlockOSThread.
func (c *Context) enter() error {
	runtime.LockOSThread()
	switch {
	case c == nil || c.gl == nil:
		return errors.New("the context is nil")
	case c.Closed():
		return fmt.Errorf("the context is %w", cl.ErrClosed)
	case !c.gl.IsCurrent():
		return ErrNoContext
	}
	return nil
}

// Close is like [cl.Context.Close], and comes before the OpenGL context is destroyed. It deletes none of
// the caller's OpenGL objects. On the OpenGL thread it deletes the scratch objects that copying has made
// there, which otherwise last as long as the OpenGL context.
func (c *Context) Close() error { return c.Shutdown(context.Background()) }

// Shutdown is Close with a deadline.
func (c *Context) Shutdown(ctx context.Context) error {
	if c == nil || c.gl == nil {
		return nil
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer c.gl.Close()
	err := c.Context.Shutdown(ctx)
	if err != nil && (ctx == nil || ctx.Err() != nil) {
		return err
	}
	return cmp.Or(err, fail("give objects back", c.keeper.settle()))
}

func (c *Context) String() string {
	if c == nil || c.gl == nil {
		return "nil context"
	}
	return fmt.Sprintf("%v, %v with %s over %s", c.Context, c.got, c.gl.Renderer, c.gl.System())
}
