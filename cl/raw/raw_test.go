package raw_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var check = testenv.Check

func must[T any](v T, err error) T { return testenv.Must(v, err) }

func TestVectorAdd(t *testing.T) {
	for _, d := range cltest.Devices(t) {
		n, id := 1_444_477, d.Raw()
		if d.Platform().Name() == "Oclgrind" {
			n /= 50
		}
		context := must(raw.CreateContext(nil, 1, &id, 0, 0))
		queue := must(raw.CreateCommandQueue(context, id, 0))
		text := ffi.CString("kernel void add(global float *a, global float *b, global float *sum) { size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }")
		var pin runtime.Pinner
		pin.Pin(text)
		program := must(raw.CreateProgramWithSource(context, 1, &text, nil))
		pin.Unpin()
		check(t, raw.BuildProgram(program, 1, &id, nil, 0, 0))
		kernel := must(raw.CreateKernel(program, ffi.CString("add")))

		host, want, size := make([]float32, n), make([]float32, n), uintptr(4*n)
		var mems [3]raw.Mem
		for arg := range mems {
			for i := range host {
				host[i], want[i] = float32(i*(arg+1)), float32(3*i)
			}
			if arg == 2 {
				clear(host)
			}
			mems[arg] = must(raw.CreateBuffer(context, raw.MEM_COPY_HOST_PTR, size, unsafe.Pointer(&host[0])))
			check(t, raw.SetKernelArg(kernel, uint32(arg), unsafe.Sizeof(mems[arg]), unsafe.Pointer(&mems[arg])))
		}
		check(t, raw.EnqueueNDRangeKernel(queue, kernel, 1, nil, new(uintptr(n)), nil, 0, nil, nil))
		check(t, raw.EnqueueReadBuffer(queue, mems[2], raw.TRUE, 0, size, unsafe.Pointer(&host[0]), 0, nil, nil))
		testenv.Equal(t, host, want)
		testenv.Fails(t, testenv.Err(raw.CreateBuffer(context, 0, 0, nil)), raw.INVALID_BUFFER_SIZE)
		testenv.Fails(t, raw.SetKernelArg(kernel, 3, 0, nil), raw.INVALID_ARG_INDEX)
		check(t, errors.Join(raw.ReleaseMemObject(mems[0]), raw.ReleaseMemObject(mems[1]), raw.ReleaseMemObject(mems[2]),
			raw.ReleaseKernel(kernel), raw.ReleaseProgram(program), raw.ReleaseCommandQueue(queue), raw.ReleaseContext(context)))
	}
}

func TestEveryCodeHasAName(t *testing.T) {
	for code := raw.Code(-72); code <= 0; code++ {
		unassigned := code > -30 && code < -19
		if strings.HasPrefix(code.Error(), "CL_") == unassigned || !errors.Is(fmt.Errorf("wrapped: %w", code), code) {
			t.Errorf("%d is %q", int32(code), code.Error())
		}
	}
	testenv.Equal(t, []string{raw.PLATFORM_NOT_FOUND_KHR.Error(), raw.Code(-4242).Error()},
		[]string{"CL_PLATFORM_NOT_FOUND_KHR (-1001)", "unknown OpenCL error (-4242)"})
}

func TestUnknownCodeKeepsItsNumberAndOperation(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clCreateBuffer" {
				return call.Fail(-4242)
			}
			return call.Forward()
		})
		testenv.Fails(t, testenv.Err(cl.NewBuffer[byte](c, 1)), "create buffer", "-4242", raw.Code(-4242))
	})
}

func TestConstantsAndLayouts(t *testing.T) {
	v := raw.MakeVersion(3, 1, 4)
	testenv.Equal(t, []uint64{
		raw.MEM_COPY_HOST_PTR, raw.DEVICE_TYPE_ALL, raw.SRGBA, raw.ULONG_MAX, -raw.INT_MIN, uint64(v), uint64(v.Minor()),
		uint64(unsafe.Sizeof(raw.ImageDesc{})), uint64(unsafe.Offsetof(raw.ImageDesc{}.MemObject)), uint64(unsafe.Sizeof(raw.NameVersion{})),
	}, []uint64{32, 0xffffffff, 0x10c1, math.MaxUint64, 1 << 31, 0xc01004, 1, 72, 64, 68})
	if float32(raw.FLT_MAX) != math.MaxFloat32 || !math.IsInf(raw.HUGE_VAL, 1) {
		t.Error("the limits of floats are wrong")
	}
}

// Called with nothing but zeros, a command whose extension is not listed must refuse, and not crash.
func TestExtensionCommandsNeedTheirExtension(t *testing.T) {
	for _, p := range must(cl.Platforms()) {
		e, foreign := reflect.ValueOf(raw.ExtensionsOf(p.Raw())), regexp.MustCompile(`D3D|DX9|ARM$|IMG$|QCOM$|APPLE$|VA_API`)
		for method, f := range e.Methods() {
			if foreign.MatchString(method.Name) {
				var args []reflect.Value
				for in := range f.Type().Ins() {
					args = append(args, reflect.Zero(in))
				}
				results := f.Call(args)
				err, _ := results[len(results)-1].Interface().(error)
				testenv.Fails(t, err, errors.ErrUnsupported, "cl"+method.Name, "does not list")
			}
		}
		if e.NumMethod() != 137 {
			t.Errorf("there are %d extension commands", e.NumMethod())
		}
	}
}

func TestCommandBuffersNeedAMatchingVersion(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		var version cl.Version
		for _, e := range c.Devices()[0].Info().ExtensionsWithVersion {
			if e.Name == "cl_khr_command_buffer" {
				version = e.Version
			}
		}
		e, q, b := raw.ExtensionsOf(c.Devices()[0].Platform().Raw()), c.Queue().Raw(), cltest.Buffer(t, c, []int32{1, 2})
		commands, err := e.CreateCommandBufferKHR(1, &q, nil)
		if raw.MakeVersion(version.Major, version.Minor, version.Patch) < raw.MakeVersion(0, 9, 5) {
			testenv.Fails(t, err, errors.ErrUnsupported)
			return
		}
		check(t, errors.Join(err, e.CommandFillBufferKHR(commands, 0, nil, must(b.Raw()), unsafe.Pointer(new(int32(7))), 4, 4, 4, 0, nil, nil, nil),
			e.FinalizeCommandBufferKHR(commands), e.EnqueueCommandBufferKHR(0, nil, commands, 0, nil, nil)))
		testenv.Equal(t, cltest.Read(t, b), []int32{1, 7})
		check(t, e.ReleaseCommandBufferKHR(commands))
	})
}
