package gltest

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/gocl/gocl/internal/ffi"
)

func newEGL(es bool) (native, error) {
	const (
		platformDevice, openGL, openGLES       = 0x313F, 0x30A2, 0x30A0
		major, minor, profile, core, endOfList = 0x3098, 0x30FB, 0x30FD, 1, 0x3038
	)
	egl, err := open("eglGetProcAddress", "libEGL.so.1", "libegl1 libgl1-mesa-dri")
	if err != nil {
		return native{}, err
	}
	extensions := library(func(name string) (uintptr, error) {
		return egl.call("eglGetProcAddress", uintptr(unsafe.Pointer(ffi.CString(name)))), nil
	})
	var devices [16]uintptr
	var count int32
	extensions.call("eglQueryDevicesEXT", uintptr(len(devices)), uintptr(unsafe.Pointer(&devices)), uintptr(unsafe.Pointer(&count)))
	var display uintptr
	for _, device := range devices[:count] {
		if d := egl.call("eglGetPlatformDisplay", platformDevice, device, 0); uint32(egl.call("eglInitialize", d, 0, 0)) != 0 {
			display = d
			break
		}
	}
	if display == 0 {
		return native{}, errors.New("EGL has no device that works (apt install libgl1-mesa-dri)")
	}
	api, attributes := uintptr(openGL), []int32{major, 3, minor, 3, profile, core, endOfList}
	if es {
		api, attributes = openGLES, []int32{major, 3, minor, 1, endOfList}
	}
	egl.call("eglBindAPI", api)
	context := egl.call("eglCreateContext", display, 0, 0, uintptr(unsafe.Pointer(&attributes[0])))
	if context == 0 {
		return native{}, fmt.Errorf("eglCreateContext failed with %#x", uint32(egl.call("eglGetError")))
	}
	return native{
		makeCurrent: func(current bool) bool {
			return uint32(egl.call("eglMakeCurrent", display, 0, 0, onlyIf(current, context))) != 0
		},
		destroy: func() { egl.call("eglDestroyContext", display, context) },
	}, nil
}

func onlyIf(wanted bool, handle uintptr) uintptr {
	if wanted {
		return handle
	}
	return 0
}
