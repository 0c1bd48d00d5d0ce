package quirks

import (
	"slices"
	"testing"
)

// The tests of package cl show on real drivers that each quirk is handled. These show that each driver
// is recognised.
func TestFor(t *testing.T) {
	pocl := Driver{SubmitsAtOnce: true, LinkNeedsArgInfo: true, ObjectsByName: true, RecyclesBelow: 32 << 20, CopiesOnOneCore: true}
	oldPoCL := pocl
	oldPoCL.MisreadsLoneHalves, oldPoCL.NoBufferImageCommands, pocl.WalksSubBuffers = true, true, true
	nvidia := Driver{SpinsInWaits: true, StallsWhenBusy: true, No1DArrayCopies: true, UnderstatesGroups: true, Backlog: 512, LanesPerUnit: 128}
	for _, c := range []struct {
		name, version string
		want          Driver
	}{
		{"Portable Computing Language", "OpenCL 3.0 PoCL 7.1  Linux", pocl},
		{"Portable Computing Language", "OpenCL 3.0 PoCL 3.1+debian", oldPoCL},
		{"NVIDIA CUDA", "OpenCL 3.0 CUDA 13.0", nvidia},
		{"Intel(R) OpenCL", "OpenCL 3.0 LINUX", Driver{}},
		{"Intel(R) OpenCL Graphics", "OpenCL 3.0", Driver{}},
		{"Oclgrind", "OpenCL 1.2", Driver{SingleThreaded: true, ObjectsByName: true}},
	} {
		if got := For(c.name, c.version, "windows"); got != c.want {
			t.Errorf("%s %s: got %+v", c.name, c.version, got)
		}
	}
	if !For("NVIDIA CUDA", "", "linux").SubmitsAtOnce {
		t.Error("NVIDIA's driver needs no flush on Linux")
	}
}

func TestNamesAndLogs(t *testing.T) {
	for _, name := range []string{"<kernel>", "<program source>", "input.cl", "1", "/home/u/.cache/pocl/kcache/tempfile_a1B2c3.cl", `C:\Temp\OCL1234T1.cl`} {
		if !IsSourceName(name) {
			t.Errorf("%s is a driver's name", name)
		}
	}
	for i, ok := range []bool{
		!IsSourceName("lib/input.cl"), !IsSourceName("kernel.cl"),
		DeclaredName("_cl_mix") == "mix", DeclaredName("add") == "add",
		ArgInfoBrokeBuild("ptxas application ptx input, line 27; fatal   : Parsing error near '}': syntax error"), !ArgInfoBrokeBuild("error: expected '}'"),
		IsChatter("Compilation started\n"), !IsChatter("Cannot find symbol f"),
		HasAddressForPlatform("OpenCL 1.2 x"), !HasAddressForPlatform("OpenCL 1.1 x"),
		slices.Contains(Extensions([]string{"cl_khr_gl_event"}), "cl_khr_gl_sharing"), len(Extensions([]string{"cl_khr_fp64"})) == 1,
	} {
		if !ok {
			t.Errorf("check %d fails", i)
		}
	}
	t.Setenv("POCL_EXTRA_BUILD_FLAGS", "-DX")
	if !slices.Contains(CompilerEnvironment(), "POCL_EXTRA_BUILD_FLAGS=-DX") {
		t.Errorf("got %v", CompilerEnvironment())
	}
}
