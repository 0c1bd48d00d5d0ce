package cl

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/source"
)

const argInfoFlag = "-cl-kernel-arg-info"

// A job has the driver build one program.
type job struct {
	core    *core
	op      string
	devices []*Device
	recipe  progfile.Recipe
	units   []*source.Unit // one for each of the recipe's sources
	objects []raw.Program  // those sources compiled, for a linked program
	// plain leaves out the option that asks for argument info.
	plain bool
}

func (j *job) releaseObjects() {
	for _, o := range j.objects {
		_ = raw.ReleaseProgram(o)
	}
	j.objects = nil
}

func (j *job) options(flags string) *byte {
	if !j.plain {
		flags += " " + argInfoFlag
	}
	return ffi.CString(strings.TrimSpace(flags))
}

// fromRecipe builds the program from its sources or its SPIR-V.
func (j *job) fromRecipe() (*program, error) {
	handle, err := j.buildRecipe()
	if failed, ok := errors.AsType[*BuildError](err); ok &&
		slices.ContainsFunc(failed.Logs, func(l BuildLog) bool { return quirks.ArgInfoBrokeBuild(l.Text) }) {
		return j.withoutArgInfo()
	}
	if err != nil {
		return nil, err
	}
	return j.describe(handle)
}

// withoutArgInfo builds a program that has a kernel with no parameters, on a driver that cannot give
// argument info for such a program. The signatures come from a twin, in which macros give those kernels
// a parameter.
func (j *job) withoutArgInfo() (*program, error) {
	j.plain = true
	j.releaseObjects()
	handle, err := j.buildRecipe()
	if err != nil {
		return nil, err
	}
	p, err := j.describe(handle)
	if err != nil {
		return nil, err
	}
	twin := &job{core: j.core, op: j.op, devices: j.devices, recipe: j.recipe, units: j.units}
	defer twin.releaseObjects()
	twin.recipe.Sources = slices.Clone(j.recipe.Sources)
	for _, k := range p.kernels {
		for i := 0; i < len(twin.recipe.Sources) && len(k.Params) == 0; i++ {
			s := &twin.recipe.Sources[i]
			s.Text = fmt.Sprintf("#define %s(gocl_void) %[1]s(int gocl_unused)\n%s", k.Name, s.Text)
		}
	}
	if handle, err = twin.buildRecipe(); err != nil {
		return p, nil // such a kernel is called too, so the program has to do without signatures
	}
	defer raw.ReleaseProgram(handle)
	kernels, err := twin.signatures(handle)
	if err != nil {
		p.close()
		return nil, err
	}
	for i, k := range kernels[:min(len(kernels), len(p.kernels))] {
		if own := &p.kernels[i]; own.Name == k.Name && len(own.Params) > 0 {
			*own = k
		}
	}
	return p, nil
}

// describe makes the record of a program that has been built, with its kernels' signatures.
func (j *job) describe(handle raw.Program) (*program, error) {
	kernels, err := j.signatures(handle)
	if err != nil {
		_ = raw.ReleaseProgram(handle)
		return nil, err
	}
	return j.newProgram(handle, kernels, j.logs(handle, j.mainUnit())), nil
}

func (j *job) mainUnit() *source.Unit {
	if len(j.units) == 0 {
		return source.Expanded(sourceName, "")
	}
	return j.units[0]
}

func (j *job) buildRecipe() (raw.Program, error) {
	switch {
	case j.recipe.SPIRV != nil:
		return j.buildSPIRV()
	case !j.recipe.Linked:
		return j.compileSource(0, "", true)
	}
	for i := len(j.objects); i < len(j.recipe.Sources); i++ {
		object, err := j.compileSource(i, "", false)
		if err != nil {
			return 0, err
		}
		j.objects = append(j.objects, object)
	}
	return j.link(j.objects)
}

var errorFlags = regexp.MustCompile(`(^|\s)-Werror\S*`)

// compileSource compiles a source of the recipe, to a program if whole and else to an object. A probe
// is appended to it, and its warnings are ignored.
func (j *job) compileSource(i int, probe string, whole bool) (raw.Program, error) {
	for _, d := range j.devices {
		if !d.info.CompilerAvailable || !whole && !d.info.LinkerAvailable {
			return 0, unsupported(d, "compiler for this")
		}
	}
	src := j.recipe.Sources[i]
	if probe != "" {
		src.Flags = errorFlags.ReplaceAllString(src.Flags, "") + " " + string(NoWarnings)
	}
	// A length of 0 would stand for a text that ends in NUL, and drivers refuse an empty one.
	text := cmp.Or(src.Text+probe, "\n")
	start, length := ffi.CString(text), uintptr(len(text))
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(start)
	handle, err := raw.CreateProgramWithSource(j.core.handle, 1, &start, &length)
	if err != nil {
		return 0, err
	}
	if whole {
		return j.finish(handle, src.Flags, j.units[i])
	}
	ids := deviceIDs(j.devices)
	return j.outcome(handle, raw.CompileProgram(handle, uint32(len(ids)), &ids[0], j.options(src.Flags), 0, nil, nil, 0, 0), j.units[i])
}

// finish builds a program that has been created.
func (j *job) finish(handle raw.Program, flags string, unit *source.Unit) (raw.Program, error) {
	ids := deviceIDs(j.devices)
	return j.outcome(handle, raw.BuildProgram(handle, uint32(len(ids)), &ids[0], j.options(flags), 0, 0), unit)
}

func (j *job) link(objects []raw.Program) (raw.Program, error) {
	ids, options := deviceIDs(j.devices), ffi.CString(j.recipe.Flags)
	if j.core.quirks.LinkNeedsArgInfo {
		options = j.options(j.recipe.Flags)
	}
	handle, err := raw.LinkProgram(j.core.handle, uint32(len(ids)), &ids[0], options, uint32(len(objects)), &objects[0], 0, 0)
	return j.outcome(handle, err, j.mainUnit())
}

// outcome returns the handle, or else releases it and explains the failure.
func (j *job) outcome(handle raw.Program, err error, unit *source.Unit) (raw.Program, error) {
	if err == nil {
		return handle, nil
	}
	failure := &BuildError{op: j.op, code: err}
	if handle != 0 {
		failure.Logs = j.logs(handle, unit)
		_ = raw.ReleaseProgram(handle)
	}
	switch code, _ := errors.AsType[raw.Code](err); code {
	case raw.BUILD_PROGRAM_FAILURE, raw.COMPILE_PROGRAM_FAILURE, raw.LINK_PROGRAM_FAILURE, raw.INVALID_BINARY,
		raw.INVALID_BUILD_OPTIONS, raw.INVALID_COMPILER_OPTIONS, raw.INVALID_LINKER_OPTIONS:
		return 0, failure
	default:
		return 0, err
	}
}

func (j *job) logs(handle raw.Program, unit *source.Unit) []BuildLog {
	logs := make([]BuildLog, len(j.devices))
	for i, d := range j.devices {
		// A log that cannot be had is no reason to hide the build's own result.
		text, _ := query.String(query.Of2(raw.GetProgramBuildInfo, handle, d.id, raw.PROGRAM_BUILD_LOG))
		logs[i] = newBuildLog(d, isBuilt(handle, d), text, unit)
	}
	return logs
}

func isBuilt(handle raw.Program, d *Device) bool {
	status, err := query.Value[raw.BuildStatus](query.Of2(raw.GetProgramBuildInfo, handle, d.id, raw.PROGRAM_BUILD_STATUS))
	return err == nil && status == raw.BUILD_SUCCESS
}

func (j *job) buildSPIRV() (raw.Program, error) {
	for _, d := range j.devices {
		switch {
		case !strings.Contains(d.info.ILVersion, "SPIR-V"):
			return 0, unsupported(d, "SPIR-V")
		case len(j.recipe.Constants) > 0 && !d.Version().AtLeast(2, 2):
			return 0, unsupported(d, "specialization constants")
		}
	}
	create := raw.CreateProgramWithIL
	if d := j.devices[0]; !d.Version().AtLeast(2, 1) {
		create = raw.ExtensionsOf(d.platform.id).CreateProgramWithILKHR
	}
	handle, err := create(j.core.handle, startOf(j.recipe.SPIRV), uintptr(len(j.recipe.SPIRV)))
	if err != nil {
		return 0, err
	}
	for _, c := range j.recipe.Constants {
		if err := raw.SetProgramSpecializationConstant(handle, c.ID, uintptr(len(c.Value)), startOf(c.Value)); err != nil {
			_ = raw.ReleaseProgram(handle)
			return 0, fmt.Errorf("specialization constant %d: %w", c.ID, err)
		}
	}
	return j.finish(handle, j.recipe.Flags, j.mainUnit())
}

// buildBinaries builds from one binary for each of the job's devices.
func (j *job) buildBinaries(binaries [][]byte, flags string) (raw.Program, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	ids, starts, lengths := deviceIDs(j.devices), make([]*byte, len(binaries)), make([]uintptr, len(binaries))
	for i, b := range binaries {
		if len(b) == 0 {
			return 0, fmt.Errorf("the binary for %s is empty: %w", j.devices[i].Name(), raw.INVALID_BINARY)
		}
		pin.Pin(&b[0])
		starts[i], lengths[i] = &b[0], uintptr(len(b))
	}
	handle, err := raw.CreateProgramWithBinary(j.core.handle, uint32(len(ids)), &ids[0], &lengths[0], &starts[0], nil)
	if err != nil {
		return 0, err
	}
	return j.finish(handle, flags, j.mainUnit())
}

func (j *job) fromForeignBinaries(binaries [][]byte) (*program, error) {
	handle, err := j.buildBinaries(binaries, j.recipe.Flags)
	if err != nil {
		return nil, err
	}
	return j.describe(handle)
}
