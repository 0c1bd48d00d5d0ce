package doctor

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Variable is a setting in the environment that can hide drivers or devices.
type Variable struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

var knownVariables = []struct {
	name, effect string
	evenEmpty    bool
}{
	{"GOCL_LIBRARY", "replaces the system's OpenCL library", false},
	{"GOCL_DEVICE", "limits the devices that gocl picks from", false},
	{"OCL_ICD_VENDORS", "replaces the system's list of drivers", false},
	{"OPENCL_VENDOR_PATH", "replaces the system's list of drivers", false},
	{"OPENCL_LAYERS", "puts other libraries between programs and drivers", false},
	{"POCL_DEVICES", "limits PoCL's devices", true},
	{"CUDA_VISIBLE_DEVICES", "limits NVIDIA's devices", true},
	{"ROCR_VISIBLE_DEVICES", "limits AMD's devices", true},
	{"GPU_DEVICE_ORDINAL", "limits AMD's devices", false},
	{"ZE_AFFINITY_MASK", "limits Intel's GPUs", false},
	{"RUSTICL_ENABLE", "limits Mesa's devices", true},
}

// variables returns those that are set.
func variables(lookup func(string) (string, bool)) (set []Variable) {
	for _, known := range knownVariables {
		if value, ok := lookup(known.name); value != "" || ok && known.evenEmpty {
			set = append(set, Variable{known.name, value, known.effect})
		}
	}
	return set
}

// listedIn returns the drivers that a variable lists by path.
func listedIn(variable string, getenv func(string) string) (drivers []Driver) {
	for _, file := range filepath.SplitList(getenv(variable)) {
		if file != "" {
			drivers = append(drivers, Driver{Entry: variable, File: file})
		}
	}
	return drivers
}

func osRelease() string {
	data, err := os.ReadFile("/etc/os-release")
	if err != nil {
		data, _ = os.ReadFile("/usr/lib/os-release") // without either, the advice is general
	}
	return string(data)
}

// installCommands installs a loader and a CPU driver, by the ID of a distribution.
var installCommands = map[string]string{
	"debian":  "sudo apt install ocl-icd-libopencl1 pocl-opencl-icd",
	"fedora":  "sudo dnf install ocl-icd pocl",
	"arch":    "sudo pacman -S ocl-icd pocl",
	"suse":    "sudo zypper install libOpenCL1 pocl",
	"alpine":  "sudo apk add opencl-icd-loader pocl",
	"gentoo":  "sudo emerge dev-libs/opencl-icd-loader dev-libs/pocl",
	"freebsd": "sudo pkg install ocl-icd pocl",
}

var distributionIDs = regexp.MustCompile(`(?m)^ID(?:_LIKE)?=["']?([\w .-]*)`)

func installAdvice(goos, osRelease string) []string {
	switch goos {
	case "windows":
		return []string{"Install the graphics driver from your GPU's maker, which includes OpenCL. For the CPU, install Intel's CPU Runtime for OpenCL."}
	case "darwin":
		return []string{"macOS includes OpenCL, but not in every virtual machine. There, run: brew install pocl", "Then set GOCL_LIBRARY to the libOpenCL.dylib that comes with it."}
	}
	const gpu = "For a GPU, install its maker's OpenCL driver. A container also needs the GPU, and the driver's .icd file."
	for _, m := range distributionIDs.FindAllStringSubmatch(osRelease, -1) {
		for id := range strings.FieldsSeq(m[1]) {
			if command, ok := installCommands[id]; ok {
				return []string{"For the CPU, run: " + command, gpu}
			}
		}
	}
	return []string{"For the CPU, install the packages of an OpenCL loader (ocl-icd) and of PoCL.", gpu}
}
