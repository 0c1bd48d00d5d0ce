// Package install says how to get an OpenCL driver on this system.
package install

import (
	"os"
	"regexp"
	"runtime"
	"strings"
)

// Needed is an error that another driver may cure.
type Needed struct{ Cause error }

func (e Needed) Error() string { return e.Cause.Error() + "; to get a driver, " + Advice() }
func (e Needed) Unwrap() error { return e.Cause }

// Advice returns one line, which starts with a verb.
func Advice() string {
	data, err := os.ReadFile("/etc/os-release")
	if err != nil {
		data, _ = os.ReadFile("/usr/lib/os-release") // without either, the advice is general
	}
	return advice(runtime.GOOS, string(data))
}

// commands install a loader and a CPU driver, by the ID of a distribution.
var commands = map[string]string{
	"debian": "sudo apt install ocl-icd-libopencl1 pocl-opencl-icd",
	"fedora": "sudo dnf install ocl-icd pocl",
	"arch":   "sudo pacman -S ocl-icd pocl",
	"suse":   "sudo zypper install libOpenCL1 pocl",
	"gentoo": "sudo emerge dev-libs/opencl-icd-loader dev-libs/pocl",
}

func advice(goos, osRelease string) string {
	switch goos {
	case "windows":
		return "install the graphics driver from your GPU's maker, or Intel's CPU Runtime for OpenCL"
	case "darwin":
		return "install PoCL (brew install pocl) and set GOCL_LIBRARY to its libOpenCL.dylib, since macOS lacks its own in some virtual machines"
	case "android":
		return `add <uses-native-library android:name="libOpenCL.so"/> to the manifest, on a phone whose maker installs one`
	}
	const advice = "install your GPU maker's (a container also needs the GPU and its .icd file), or for the CPU "
	for _, m := range regexp.MustCompile(`(?m)^ID(?:_LIKE)?=["']?([\w .-]*)`).FindAllStringSubmatch(osRelease, -1) {
		for id := range strings.FieldsSeq(m[1]) {
			if command, ok := commands[id]; ok {
				return advice + `run "` + command + `"`
			}
		}
	}
	return advice + "the packages of PoCL and of an OpenCL loader (ocl-icd)"
}
