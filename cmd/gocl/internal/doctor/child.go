package doctor

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gocl/gocl/internal/install"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/internal/ffi"
)

// messagePrefix tells a child's lines from whatever its drivers print.
const messagePrefix = "gocl-doctor "

// A message is all that a child has found so far, and the step that it takes next. The last has none.
type message struct {
	Trial
	Step string
}

// Child tries the devices that the environment gives, and writes what it finds to w as it goes.
// The argument, if there is one, names a driver's library to load first, which tells why a loader skips it.
func Child(ctx context.Context, w io.Writer, args []string) {
	var t Trial
	announce := func(step string) {
		line, _ := json.Marshal(message{t, step}) // plain strings and bools
		fmt.Fprintf(w, "\n%s%s\n", messagePrefix, line)
	}
	if err := t.run(ctx, args, announce); err != nil {
		t.Problem = err.Error()
	}
	announce("")
}

func (t *Trial) run(ctx context.Context, drivers []string, announce func(step string)) error {
	for _, file := range drivers {
		announce("loading the driver")
		if _, err := ffi.Open("clGetExtensionFunctionAddress", file); err != nil {
			return fmt.Errorf("does not load: %w", err)
		}
		if !canIsolate {
			return nil
		}
	}
	announce("loading the OpenCL library")
	lib, err := ffi.OpenCL()
	if err != nil {
		return err
	}
	t.Library = libraryPath(lib)
	announce("listing the devices")
	devices, err := cl.Devices()
	if err != nil {
		return withoutHint(err)
	}
	// The default goes first, so that its result stands if another device ends the process.
	picked := -1
	defaults, noDefault := cl.DefaultDevices()
	if noDefault == nil {
		picked = slices.Index(devices, defaults[0])
	}
	if picked > 0 {
		devices = slices.Concat(devices[picked:picked+1], devices[:picked], devices[picked+1:])
	}
	for i, d := range devices {
		announce("running a kernel on " + d.Name())
		result := Device{ID: ID(d), Name: d.Name(), Platform: d.Platform().Name(), Default: i == 0 && picked >= 0}
		if err := runKernel(ctx, d); err != nil {
			result.Problem = err.Error()
		}
		t.Devices = append(t.Devices, result)
	}
	if errors.As(noDefault, new(install.Needed)) {
		return fmt.Errorf("GOCL_DEVICE=%q matches no device", os.Getenv("GOCL_DEVICE"))
	}
	return nil
}

// ID returns a device's indexes, as GOCL_DEVICE takes them.
func ID(d *cl.Device) string { return fmt.Sprintf("%d:%d", d.Platform().Index(), d.Index()) }

// withoutHint drops the advice from an error of cl.Devices, since the report ends with that.
func withoutHint(err error) error {
	if needed, ok := errors.AsType[install.Needed](err); ok {
		return needed.Cause
	}
	return err
}

// libraryPath returns the file that a library came from, on systems that tell.
func libraryPath(lib *ffi.Library) string {
	addr, _ := lib.Symbol("clGetPlatformIDs")
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		_, path, named := strings.Cut(line, " /")
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil && named && start <= addr && addr < end {
			return "/" + strings.TrimSpace(path)
		}
	}
	return lib.Name
}

//go:embed square.cl
var squareSource string

func runKernel(ctx context.Context, d *cl.Device) error {
	const n = 1000
	c, err := cl.NewContext([]*cl.Device{d})
	if err != nil {
		return err
	}
	defer c.Close()
	program, err := c.Build(ctx, squareSource)
	if err != nil {
		return err
	}
	square, err := program.Kernel("square")
	if err != nil {
		return err
	}
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	b, err := cl.BufferOf(c, values)
	if err != nil {
		return err
	}
	if err := c.Queue().Launch(square, cl.Range(n), b); err != nil {
		return err
	}
	if err := b.Read(ctx, c.Queue(), values); err != nil {
		return err
	}
	for i, v := range values {
		if int(v) != i*i {
			return fmt.Errorf("a kernel gave %d for the square of %d", v, i)
		}
	}
	return nil
}
