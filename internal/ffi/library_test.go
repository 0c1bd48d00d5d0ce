//go:build linux

package ffi

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// vendorLibrary builds a driver that has one function, and no platform.
func vendorLibrary(t *testing.T, path string) {
	cmd := exec.Command("cc", "-shared", "-fPIC", "-xc", "-", "-o", path)
	cmd.Stdin = strings.NewReader("int clGetPlatformIDs(void) { return -1001; }")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestAndroidSearchAndMissingSymbols(t *testing.T) {
	root := t.TempDir()
	var names []string
	for _, name := range candidates("android") {
		if filepath.IsAbs(name) {
			names = append(names, root+name)
		}
	}
	if _, err := Open("clGetPlatformIDs", names...); err == nil || strings.Count(err.Error(), root) != len(names) {
		t.Fatalf("got %v", err)
	}
	// A file that is no library, and a library that is no driver, are passed over.
	mali := root + "/vendor/lib64/egl/libGLES_mali.so"
	if err := errors.Join(os.MkdirAll(filepath.Dir(mali), 0o700), os.WriteFile(names[0], []byte("text"), 0o600)); err != nil {
		t.Fatal(err)
	}
	vendorLibrary(t, mali)
	lib, err := Open("clGetPlatformIDs", slices.Insert(names, 0, libc())...)
	if err != nil || lib.Name != mali {
		t.Fatalf("got %v, %v", lib, err)
	}
	if r, err := (&Proc{Name: "clGetPlatformIDs", Resolve: lib.Symbol}).Call6(0, 0, 0, 0, 0, 0); int32(r) != -1001 || err != nil {
		t.Errorf("got %d, %v", int32(r), err)
	}
	if _, err := (&Proc{Name: "clSVMAlloc", Resolve: lib.Symbol}).Call6(0, 0, 0, 0, 0, 0); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
