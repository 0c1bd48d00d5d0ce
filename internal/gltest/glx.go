package gltest

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"unsafe"

	"github.com/gocl/gocl/internal/ffi"
)

// connection is the process's one X display, which stays open.
var connection = sync.OnceValues(func() (uintptr, error) {
	x11, err := open("XOpenDisplay", "libX11.so.6", "libx11-6")
	if err != nil {
		return 0, err
	}
	name := os.Getenv("DISPLAY")
	if name == "" {
		if name, err = startServer(); err != nil {
			return 0, fmt.Errorf("start Xvfb: %w (apt install xvfb)", err)
		}
	}
	x11.call("XInitThreads")
	display := x11.call("XOpenDisplay", uintptr(unsafe.Pointer(ffi.CString(name))))
	if display == 0 {
		return 0, fmt.Errorf("the display %s cannot be opened", name)
	}
	return display, nil
})

// startServer starts an X server that ends with its last client, however this process ends.
func startServer() (display string, err error) {
	server := exec.Command("Xvfb", "-displayfd", "1", "-terminate", "-nolisten", "tcp", "-screen", "0", "64x64x24") //nolint:noctx // see above
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return "", err
	}
	number, err := bufio.NewReader(out).ReadString('\n')
	go server.Wait() //nolint:errcheck // a client sees a failure sooner
	return ":" + strings.TrimSpace(number), err
}

func newGLX() (native, error) {
	const (
		drawableType, pbufferBit, rgbaType = 0x8010, 0x4, 0x8014
		pbufferWidth, pbufferHeight        = 0x8041, 0x8040
	)
	glx, err := open("glXCreateNewContext", "libGL.so.1", "libgl1 libgl1-mesa-dri")
	if err != nil {
		return native{}, err
	}
	display, err := connection()
	if err != nil {
		return native{}, err
	}
	var count int32
	configs := glx.call("glXChooseFBConfig", display, 0, uintptr(unsafe.Pointer(&[]int32{drawableType, pbufferBit, 0}[0])), uintptr(unsafe.Pointer(&count)))
	if count == 0 {
		return native{}, errors.New("the display has no configuration for a pbuffer")
	}
	config := *(*uintptr)(ffi.Pointer(configs))
	glx.call("XFree", configs)
	surface := glx.call("glXCreatePbuffer", display, config, uintptr(unsafe.Pointer(&[]int32{pbufferWidth, 16, pbufferHeight, 16, 0}[0])))
	context := glx.call("glXCreateNewContext", display, config, rgbaType, 0, 1)
	if context == 0 {
		return native{}, errors.New("glXCreateNewContext failed")
	}
	return native{
		makeCurrent: func(current bool) bool {
			return uint32(glx.call("glXMakeContextCurrent", display, onlyIf(current, surface), onlyIf(current, surface), onlyIf(current, context))) != 0
		},
		destroy: func() {
			glx.call("glXDestroyContext", display, context)
			glx.call("glXDestroyPbuffer", display, surface)
		},
	}, nil
}
