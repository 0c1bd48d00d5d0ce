// Package quirks knows where drivers differ from the specification and from each other.
// Nothing else in gocl tests for a driver by name.
package quirks

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// A Driver is the behaviour of one OpenCL platform. The zero value is safe for any driver that
// follows the specification.
type Driver struct {
	// SubmitsAtOnce: a command starts without clFlush, so a launch can save that call.
	SubmitsAtOnce bool
	// SpinsInWaits: clFinish, clWaitForEvents and event callbacks keep a core busy. Poll instead.
	SpinsInWaits bool
	// StallsWhenBusy: releasing memory or building a program waits for every running kernel, and
	// holds up other threads' enqueues meanwhile.
	StallsWhenBusy bool
	// Backlog is the number of unfinished commands past which an enqueue may block. Zero is no limit.
	Backlog uint64
	// RecyclesBelow is the size under which new memory comes from the C library's heap, whose pages are
	// in place already.
	RecyclesBelow int
	// CopiesOnOneCore: a CPU's transfer is one plain copy, which the caller can do as fast.
	CopiesOnOneCore bool
	// SingleThreaded: two calls at once crash the driver.
	SingleThreaded bool
	// LinkNeedsArgInfo: argument info is lost unless clLinkProgram is given -cl-kernel-arg-info too,
	// which other drivers refuse there.
	LinkNeedsArgInfo bool
	// ObjectsByName: a parameter is an image or a sampler only if its type is spelled so. Through a
	// typedef the kernel reads garbage, or the launch crashes.
	ObjectsByName bool
	// MisreadsLoneHalves: kernels read a constant from images whose one channel is a half.
	MisreadsLoneHalves bool
	// No1DArrayCopies: a copy between a 1-D image array and a buffer is refused as invalid.
	No1DArrayCopies bool
	// NoBufferImageCommands: filling or copying an image that lies over a buffer crashes the driver.
	NoBufferImageCommands bool
	// WalksSubBuffers: each command on a buffer goes through its sub-buffers with no lock, and crashes if
	// another thread frees one meanwhile. It also makes its own for the gaps between them, and goes on using
	// those after the command has ended, when the buffer may have freed them.
	WalksSubBuffers bool
	// UnderstatesGroups: every kernel is said to allow 256 work-items in a group, however many it does.
	UnderstatesGroups bool
	// LanesPerUnit is the number of float lanes in one of a GPU's compute units, which OpenCL does
	// not report. Zero is unknown.
	LanesPerUnit int
}

var oldPoCL = regexp.MustCompile(`(?i)pocl [0-6]\.`)

// For returns the behaviour of the platform with the given name and version text, on an operating system.
func For(name, version, goos string) (d Driver) {
	if strings.Contains(name, "Portable Computing Language") {
		old := oldPoCL.MatchString(version)
		d = Driver{SubmitsAtOnce: true, LinkNeedsArgInfo: true, ObjectsByName: true, MisreadsLoneHalves: old, NoBufferImageCommands: old}
		d.RecyclesBelow, d.CopiesOnOneCore, d.WalksSubBuffers = 32<<20, true, !old
	}
	switch {
	case strings.HasPrefix(name, "NVIDIA"):
		d.SubmitsAtOnce = goos == "linux" // Windows's display driver model collects commands until a flush
		d.SpinsInWaits, d.StallsWhenBusy, d.No1DArrayCopies = true, true, true
		d.Backlog, d.UnderstatesGroups, d.LanesPerUnit = 512, true, 128
	case strings.HasPrefix(name, "AMD"):
		d.LanesPerUnit = 64
	case name == "Oclgrind":
		d.SingleThreaded, d.ObjectsByName = true, true
	}
	return d
}

// Extensions adds to a device's list those that it has without saying so. NVIDIA's data-centre driver
// lists cl_khr_gl_event but not the sharing that it builds on, and Apple has its own name for sharing.
func Extensions(listed []string) []string {
	const sharing = "cl_khr_gl_sharing"
	if !slices.Contains(listed, sharing) &&
		(slices.Contains(listed, "cl_khr_gl_event") || slices.Contains(listed, "cl_APPLE_gl_sharing")) {
		return append(slices.Clip(listed), sharing)
	}
	return listed
}

// HasAddressForPlatform reports whether clGetExtensionFunctionAddressForPlatform may be called for a
// platform of the given version. Loaders forward it to older drivers, which have no such entry.
func HasAddressForPlatform(version string) bool {
	return !strings.HasPrefix(version, "OpenCL 1.0") && !strings.HasPrefix(version, "OpenCL 1.1")
}

// ArgInfoBrokeBuild reports whether a build log shows a failure that -cl-kernel-arg-info caused.
// With that option NVIDIA's compiler writes invalid PTX for a function that has no parameters.
func ArgInfoBrokeBuild(log string) bool {
	return strings.Contains(log, "ptxas") && strings.Contains(log, "Parsing error near '}'")
}

var sourceName = regexp.MustCompile(`^(<[^>]*>|\d+|input\.cl|CompileSource|.*\btempfile[-_]\w+\.cl|.*\bOCL\w+\.cl|.*/input/CompileSource)$`)

// IsSourceName reports whether a file name in a build log is a driver's name for the text that it was
// given. NVIDIA and Oclgrind use theirs even after a #line directive.
func IsSourceName(name string) bool { return sourceName.MatchString(name) }

// CompilerEnvironment returns the environment variables through which drivers change what they
// compile, sorted. A cached program is valid only for the same ones.
func CompilerEnvironment() []string {
	var list []string
	for _, v := range os.Environ() {
		for _, prefix := range []string{"POCL_", "OCLGRIND_", "AMD_OCL_", "CL_CONFIG_", "IGC_", "RUSTICL_", "CUDA_FORCE_", "OCL_EXTRA_"} {
			if strings.HasPrefix(v, prefix) {
				list = append(list, v)
			}
		}
	}
	slices.Sort(list)
	return list
}

// MaxFill is the most bytes that a driver is given to fill in one command. NVIDIA's never ends a fill
// of 8 GiB, which has 2^31 patterns of four bytes.
const MaxFill = 1 << 30

// KernelFault is the code, outside the specification, with which NVIDIA's driver answers calls after a
// kernel has made an illegal access.
const KernelFault = -9999

var chatter = regexp.MustCompile(`^(Compilation|Linking|Device build) (started|done)|^(remark: )?<unknown>:0:0|^Options used|overriding noinline`)

// IsChatter reports whether a line of a build log is one that drivers write whatever the outcome.
func IsChatter(line string) bool { return chatter.MatchString(line) }

// DeclaredName returns a kernel's or a parameter's name as the source has it. PoCL renames whatever
// shares its name with a built-in function, such as mix or step.
func DeclaredName(name string) string { return strings.TrimPrefix(name, "_cl_") }

// IsRemote reports whether a device with the given version text is on another machine. PoCL-Remote passes
// on the type, name and vendor of the server's device, so nothing else tells it from local hardware.
func IsRemote(deviceVersion string) bool { return strings.Contains(deviceVersion, "pocl-remote") }
