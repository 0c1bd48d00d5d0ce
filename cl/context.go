package cl

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/trace"
)

// A Context is a set of devices of one platform, with the memory, programs and queues that they share.
// It is safe for concurrent use.
type Context struct {
	core  *core
	queue *Queue

	// What the user gives a context lives here and not in its core, since it may point back to c.
	mu       sync.Mutex
	attached []*attachment
	handlers []*func(string)
}

// A ContextOption configures [NewContext].
type ContextOption func(*contextConfig)

type contextConfig struct{ properties []raw.ContextProperties }

// ContextProperty passes a property to clCreateContext, such as one that an extension defines.
func ContextProperty(name, value raw.ContextProperties) ContextOption {
	return func(c *contextConfig) { c.properties = append(c.properties, name, value) }
}

// Open makes a context on the first of [DefaultDevices].
func Open(filters ...Filter) (*Context, error) {
	devices, err := defaultDevices("open", filters)
	if err != nil {
		return nil, err
	}
	return NewContext(devices[:1])
}

// NewContext makes a context on devices of one platform. They need OpenCL 1.2 or later.
func NewContext(devices []*Device, opts ...ContextOption) (*Context, error) {
	c, err := newContext(devices, func(id uintptr) (raw.Context, error) {
		config := contextConfig{[]raw.ContextProperties{raw.CONTEXT_PLATFORM, raw.ContextProperties(devices[0].platform.id)}}
		for _, opt := range opts {
			if opt != nil {
				opt(&config)
			}
		}
		config.properties = append(config.properties, 0)
		ids := deviceIDs(devices)
		return raw.CreateContext(&config.properties[0], uint32(len(ids)), &ids[0], errorCallback(), id)
	})
	return c, fail("create context", err)
}

// AdoptContext wraps a context from another library. Like every Adopt function it takes a reference of
// its own, so each side releases the object when it is done.
func AdoptContext(handle raw.Context) (*Context, error) {
	const op = "adopt context"
	if handle == 0 {
		return nil, fail(op, errNil("handle"))
	}
	ids, err := query.Slice[raw.DeviceID](query.Of(raw.GetContextInfo, handle, raw.CONTEXT_DEVICES))
	devices := make([]*Device, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		devices[i], err = adoptDevice(ids[i])
	}
	if err != nil {
		return nil, fail(op, err)
	}
	c, err := newContext(devices, func(uintptr) (raw.Context, error) { return handle, raw.RetainContext(handle) })
	return c, fail(op, err)
}

func newContext(devices []*Device, create func(id uintptr) (raw.Context, error)) (*Context, error) {
	if err := checkDevices(devices); err != nil {
		return nil, err
	}
	tracer, err := trace.FromEnvironment()
	if err != nil {
		return nil, err
	}
	id := uintptr(newID())
	handle, err := create(id)
	if err != nil {
		return nil, err
	}
	c := new(Context)
	c.core = newCore(id, handle, slices.Clone(devices), weak.Make(c))
	if tracer != nil {
		c.core.tracer, c.core.uploads = tracer, tracer.Track("new memory on "+devices[0].Name())
	}
	c.core.sync, _ = strconv.ParseBool(os.Getenv("GOCL_SYNC"))
	cores.Store(id, c.core) // from here on, other goroutines can reach c
	if c.queue, err = c.newQueue(devices[0], 0, ""); err != nil {
		<-c.core.shutdown(nil)
		return nil, err
	}
	runtime.AddCleanup(c, func(core *core) { core.shutdown(nil) }, c.core)
	return c, nil
}

// enter starts a use of the context, which leave ends.
func (c *Context) enter() error {
	switch {
	case orZero(c).core == nil:
		return errNil("context")
	case c.Closed() || !c.core.acquire():
		return errClosed("context")
	}
	if err := c.core.lostError(); err != nil {
		c.leave()
		return err
	}
	return nil
}

func (c *Context) leave() {
	c.core.release()
	keepAlive(c)
}

// Queue returns the context's own queue, which is in order and on the first device.
func (c *Context) Queue() *Queue { return orZero(c).queue }

// Devices returns the context's devices.
func (c *Context) Devices() []*Device { return slices.Clone(orZero(orZero(c).core).devices) }

// Raw returns the context's handle, or 0 once it is closed.
func (c *Context) Raw() raw.Context {
	if c.Closed() {
		return 0
	}
	return c.core.handle
}

// Closed reports whether Close or Shutdown has been called.
func (c *Context) Closed() bool { return orZero(c).core == nil || c.core.closing.Load() }

// Close fails the user events that are still unset, waits for the work on the context's queues, and
// closes everything that the context made. It returns an error if the device fails at that work.
func (c *Context) Close() error { return c.Shutdown(context.Background()) }

// Shutdown is Close with a deadline. If ctx ends first, the closing goes on in the background.
func (c *Context) Shutdown(ctx context.Context) error {
	const op = "close context"
	if orZero(c).core == nil {
		return nil
	}
	if ctx == nil {
		return fail(op, live(ctx))
	}
	done := c.core.shutdown(c.closeAttached)
	select {
	case <-done:
	case <-ctx.Done():
		if !isReady(done) {
			return fail(op, ctx.Err())
		}
	}
	if err := c.core.closeErr.Swap(nil); err != nil {
		return fail(op, *err)
	}
	return nil
}

// OnError adds a handler for the messages in which some drivers explain their errors, and returns a
// function that removes it. The handlers of a message run in turn, on a goroutine of their own.
// An adopted context gets no messages.
func (c *Context) OnError(handler func(message string)) (remove func()) {
	if c == nil || handler == nil {
		return func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers = append(slices.Clip(c.handlers), &handler)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.handlers = slices.DeleteFunc(slices.Clone(c.handlers), func(h *func(string)) bool { return h == &handler })
	}
}

func (c *Context) notify(message string) {
	c.mu.Lock()
	handlers := c.handlers
	c.mu.Unlock()
	if len(handlers) > 0 {
		go func() {
			for _, h := range handlers {
				(*h)(message)
			}
		}()
	}
}

func (c *Context) String() string {
	var names []string
	for _, d := range c.Devices() {
		names = append(names, d.Name())
	}
	return describe("context on "+strings.Join(names, ", "), c.Closed())
}
