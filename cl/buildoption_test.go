package cl_test

import (
	"archive/zip"
	"errors"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testdriver"
)

func TestNoOptionIsIgnored(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		ctx, d := t.Context(), c.Devices()[0]
		binaries := map[*cl.Device][]byte{d: must(closing(t, must(c.Build(ctx, basicKernels))).Binary(d))}
		objects := []*cl.Compiled{closing(t, must(c.Compile(ctx, basicKernels)))}
		for name, option := range map[string]cl.BuildOption{"Specialize": cl.Specialize(0, true), "Define": cl.Define("A", 1)} {
			fails(t, errOf(c.BuildBinaries(ctx, binaries, option)), name)
			fails(t, errOf(c.Link(ctx, objects, option)), name)
		}
		fails(t, errOf(c.BuildBinaries(ctx, binaries, cl.ForDevices(d))), "ForDevices")
	})
}

func TestFileSystemThatPanics(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		broken := (*zip.Reader)(nil)
		fails(t, errOf(c.BuildFS(t.Context(), broken, "a.cl")), "a.cl", "panicked")
		fails(t, errOf(c.Build(t.Context(), `#include "a.h"`, cl.Include(broken))), "panicked")
	})
}

func TestTypesAreProbedWhateverTheErrorFlags(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		accepted := 0
		for _, flag := range []cl.CompilerFlag{cl.WarningsAreErrors, "-Werror=unused-variable"} {
			p, err := c.Build(t.Context(), "typedef float real; kernel void k(global real *a) { a[0] = 1; }", flag)
			if _, refused := errors.AsType[*cl.BuildError](err); refused {
				continue // the second is not in the standard
			}
			if accepted++; must(closing(t, p).Kernel("k")).Params()[0].Resolved != "float" {
				t.Errorf("with %s, a typedef is not resolved", flag)
			}
		}
		if accepted == 0 {
			t.Error("the driver took no flag")
		}
	})
}

func TestKernelHandles(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		k := basic(t, c, "set")
		stop := testdriver.Override(t, func(call testdriver.Call) uintptr { return call.Fail(raw.OUT_OF_RESOURCES) })
		err := errOf(k.Raw())
		stop()
		fails(t, err, raw.OUT_OF_RESOURCES)
		handle := must(k.Raw())
		adopted := must(c.AdoptKernel(handle)) // whose program is not for the test to close
		if handle != must(k.Raw()) || adopted.Name() != "set" {
			t.Errorf("got %v, from a handle that changes", adopted)
		}
		check(t, k.Close())
		fails(t, errOf(k.Raw()), cl.ErrClosed)
	}, nil)
}
