// Lowlevel builds a kernel through the C API alone, and reads its source back from the driver.
package main

import (
	"fmt"
	"log"
	"runtime"
	"unsafe"

	"github.com/gocl/gocl/cl/raw"
)

const source = "kernel void square(global int *a) { a[get_global_id(0)] *= a[get_global_id(0)]; }"

func main() {
	device := firstDevice()
	context, err := raw.CreateContext(nil, 1, &device, 0, 0)
	check(err)
	defer raw.ReleaseContext(context)

	// The driver gets a pointer to a pointer to the text, so the text has to be pinned.
	text, length := unsafe.StringData(source), uintptr(len(source))
	var pin runtime.Pinner
	pin.Pin(text)
	program, err := raw.CreateProgramWithSource(context, 1, &text, &length)
	pin.Unpin()
	check(err)
	defer raw.ReleaseProgram(program)
	check(raw.BuildProgram(program, 1, &device, nil, 0, 0))

	kernel, err := raw.CreateKernel(program, unsafe.StringData("square\x00"))
	check(err)
	defer raw.ReleaseKernel(kernel)
	var params uint32
	check(raw.GetKernelInfo(kernel, raw.KERNEL_NUM_ARGS, unsafe.Sizeof(params), unsafe.Pointer(&params), nil))

	var size uintptr
	check(raw.GetProgramInfo(program, raw.PROGRAM_SOURCE, 0, nil, &size))
	back := make([]byte, size)
	check(raw.GetProgramInfo(program, raw.PROGRAM_SOURCE, size, unsafe.Pointer(&back[0]), nil))
	if string(back) != source+"\x00" {
		log.Panicf("the driver has another source: %q", back)
	}
	fmt.Printf("built a kernel of %d parameter from:\n%s\n", params, back[:size-1])
}

func firstDevice() (device raw.DeviceID) {
	var platforms [16]raw.PlatformID
	var n uint32
	check(raw.GetPlatformIDs(uint32(len(platforms)), &platforms[0], &n))
	for _, p := range platforms[:min(int(n), len(platforms))] {
		if raw.GetDeviceIDs(p, raw.DEVICE_TYPE_ALL, 1, &device, nil) == nil {
			return device
		}
	}
	check(raw.DEVICE_NOT_FOUND)
	return 0
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
