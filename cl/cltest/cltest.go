// Package cltest runs tests on every OpenCL device, and fails those that leak.
package cltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/internal/leaks"
)

// Devices returns those of [cl.DefaultDevices]. It fails the test if there is none:
// a skip would let a machine without a driver pass.
func Devices(t testing.TB) []*cl.Device {
	t.Helper()
	devices, err := cl.DefaultDevices()
	if err != nil {
		t.Fatal(err)
	}
	return devices
}

// Run runs test as a subtest on each device, with a context from [NewContext]. It is skipped on the devices
// that do not pass the filters, which are for features that it needs.
func Run(t *testing.T, test func(t *testing.T, c *cl.Context), needs ...cl.Filter) {
	t.Helper()
	for _, d := range Devices(t) {
		t.Run(d.Name(), func(t *testing.T) {
			if slices.ContainsFunc(needs, func(has cl.Filter) bool { return has != nil && !has(d) }) {
				t.Skipf("%v lacks a feature that this test needs", d)
			}
			test(t, NewContext(t, d))
		})
	}
}

// NewContext returns a context that is closed when the test and its later cleanups are done. The test fails
// if a buffer, image, pipe, sampler, program or queue was not closed by then, even one that the
// collector has freed. Views, images over buffers, kernels, events and what [cl.Attach] holds need no
// closing.
func NewContext(t testing.TB, devices ...*cl.Device) *cl.Context {
	t.Helper()
	c, err := cl.NewContext(devices)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		t.Helper()
		closedByTest := c.Closed() // which is a way to close everything
		if err := c.Close(); err != nil {
			t.Error(err)
		}
		if leaked := leaks.Of(c); len(leaked) > 0 && !closedByTest && !t.Failed() {
			var list []string
			for _, kind := range slices.Sorted(maps.Keys(leaked)) {
				list = append(list, fmt.Sprintf("%d × %s", leaked[kind], kind))
			}
			t.Errorf("cltest: leaked %s", strings.Join(list, ", "))
		}
	})
	return c
}

// Kernel builds a source and returns one of its kernels. The program is closed when the test ends.
func Kernel(t testing.TB, c *cl.Context, source, name string, opts ...cl.BuildOption) *cl.Kernel {
	t.Helper()
	p, err := c.Build(t.Context(), source, opts...)
	if err != nil {
		t.Fatalf("%+v", err)
	}
	t.Cleanup(func() { _ = p.Close() })
	k, err := p.Kernel(name)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// Buffer returns a buffer with a copy of data, which is closed when the test ends.
func Buffer[T any](t testing.TB, c *cl.Context, data []T, opts ...cl.MemOption) *cl.Buffer[T] {
	t.Helper()
	b, err := cl.BufferOf(c, data, opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

// Read returns a buffer's elements, after the earlier commands of its context's own queue.
func Read[T any](t testing.TB, b *cl.Buffer[T]) []T {
	t.Helper()
	data := make([]T, b.Len())
	if err := b.Read(t.Context(), b.Context().Queue(), data); err != nil {
		t.Fatal(err)
	}
	return data
}
