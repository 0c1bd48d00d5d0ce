package doctor

import (
	"path/filepath"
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
