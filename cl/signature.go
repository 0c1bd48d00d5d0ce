package cl

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
)

// signatures asks the driver for each kernel's parameters, and the compiler what their types mean.
func (j *job) signatures(handle raw.Program) ([]progfile.Kernel, error) {
	count, err := query.Value[int](query.Of(raw.GetProgramInfo, handle, raw.PROGRAM_NUM_KERNELS))
	if err != nil || count == 0 {
		return nil, err
	}
	names, err := query.String(query.Of(raw.GetProgramInfo, handle, raw.PROGRAM_KERNEL_NAMES))
	if err != nil {
		return nil, err
	}
	var kernels []progfile.Kernel
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ';' }) {
		params, err := readParams(handle, name)
		if err != nil {
			return nil, err
		}
		for i := range params {
			if p := &params[i]; j.recipe.SPIRV != nil {
				p.Declared = "" // drivers make these names up
			} else {
				p.Type, _ = ctype.Named(p.TypeName())
			}
		}
		kernels = append(kernels, progfile.Kernel{Name: name, Params: params})
	}
	slices.SortFunc(kernels, func(a, b progfile.Kernel) int {
		return strings.Compare(quirks.DeclaredName(a.Name), quirks.DeclaredName(b.Name))
	})
	return kernels, j.resolveTypes(kernels)
}

var addressSpaces = map[raw.KernelArgAddressQualifier]ctype.Space{
	raw.KERNEL_ARG_ADDRESS_PRIVATE: ctype.Private, raw.KERNEL_ARG_ADDRESS_GLOBAL: ctype.Global,
	raw.KERNEL_ARG_ADDRESS_CONSTANT: ctype.Constant, raw.KERNEL_ARG_ADDRESS_LOCAL: ctype.Local,
}

var accessNames = map[raw.KernelArgAccessQualifier]string{
	raw.KERNEL_ARG_ACCESS_READ_ONLY: "read_only", raw.KERNEL_ARG_ACCESS_WRITE_ONLY: "write_only", raw.KERNEL_ARG_ACCESS_READ_WRITE: "read_write",
}

func readParams(program raw.Program, name string) ([]ctype.Param, error) {
	k, err := raw.CreateKernel(program, ffi.CString(name))
	if err != nil {
		return nil, err
	}
	defer raw.ReleaseKernel(k)
	n, err := query.Value[uint32](query.Of(raw.GetKernelInfo, k, raw.KERNEL_NUM_ARGS))
	params := make([]ctype.Param, n)
	for i := uint32(0); i < n && err == nil; i++ {
		params[i], err = readParam(k, i)
	}
	return params, err
}

// readParam returns as much as the driver knows of a parameter, which may be nothing.
func readParam(k raw.Kernel, i uint32) (p ctype.Param, err error) {
	info := func(param raw.KernelArgInfo) query.Func { return query.Of2(raw.GetKernelArgInfo, k, i, param) }
	space, spaceErr := query.Value[raw.KernelArgAddressQualifier](info(raw.KERNEL_ARG_ADDRESS_QUALIFIER))
	access, accessErr := query.Value[raw.KernelArgAccessQualifier](info(raw.KERNEL_ARG_ACCESS_QUALIFIER))
	qualifier, qualifierErr := query.Value[raw.KernelArgTypeQualifier](info(raw.KERNEL_ARG_TYPE_QUALIFIER))
	declared, declaredErr := query.String(info(raw.KERNEL_ARG_TYPE_NAME))
	name, nameErr := query.String(info(raw.KERNEL_ARG_NAME))
	for _, err := range []error{spaceErr, accessErr, qualifierErr, declaredErr, nameErr} {
		if err != nil && !errors.Is(err, raw.KERNEL_ARG_INFO_NOT_AVAILABLE) {
			return p, err
		}
	}
	return ctype.Param{
		Name: quirks.DeclaredName(name), Declared: declared, Space: addressSpaces[space], Access: accessNames[access],
		Const: qualifier&raw.KERNEL_ARG_TYPE_CONST != 0, Pipe: qualifier&raw.KERNEL_ARG_TYPE_PIPE != 0,
	}, nil
}

// resolveTypes fills in the types that have a name of the program's own. In a linked program such a
// name means what it does in the sources that mention the kernel; if those disagree it stays opaque.
func (j *job) resolveTypes(kernels []progfile.Kernel) error {
	sources := j.recipe.Sources
	answers := map[*ctype.Param][]ctype.Type{}
	for i, src := range sources {
		var unknown []*ctype.Param
		for _, k := range kernels {
			mentions := func(s progfile.Source) bool { return strings.Contains(s.Text, quirks.DeclaredName(k.Name)) }
			if len(sources) > 1 && !mentions(src) && slices.ContainsFunc(sources, mentions) {
				continue
			}
			for n := range k.Params {
				if p := &k.Params[n]; p.Type.Kind == ctype.Opaque && p.Declared != "" {
					unknown = append(unknown, p)
				}
			}
		}
		types, err := j.probeAll(i, unknown)
		if err != nil {
			return err
		}
		for _, p := range unknown {
			if t := types[probeKey(p)]; t.Kind != ctype.Opaque {
				answers[p] = append(answers[p], t)
			}
		}
	}
	for p, types := range answers {
		if len(slices.Compact(types)) == 1 {
			p.Type = types[0]
		}
	}
	return nil
}

func probeKey(p *ctype.Param) string { return p.Access + " " + p.TypeName() }

func (j *job) probeAll(source int, params []*ctype.Param) (map[string]ctype.Type, error) {
	types := map[string]ctype.Type{}
	var distinct []ctype.Param
	for _, p := range params {
		if _, ok := types[probeKey(p)]; !ok {
			types[probeKey(p)], distinct = ctype.Type{}, append(distinct, *p)
		}
	}
	return types, j.probe(source, distinct, types)
}

// probe asks about all the types in one compile. If that fails, as it does for a struct that is never
// defined, it narrows down which of them has no answer.
func (j *job) probe(source int, params []ctype.Param, types map[string]ctype.Type) error {
	if len(params) == 0 {
		return nil
	}
	handle, err := j.compileSource(source, ctype.ProbeSource(params), !j.recipe.Linked)
	if err == nil && j.recipe.Linked {
		objects := slices.Clone(j.objects)
		objects[source] = handle
		handle, err = j.link(objects)
		_ = raw.ReleaseProgram(objects[source])
	}
	if _, refused := errors.AsType[*BuildError](err); refused {
		if half := len(params) / 2; half > 0 {
			return cmp.Or(j.probe(source, params[:half], types), j.probe(source, params[half:], types))
		}
		return nil
	}
	if err != nil {
		return err
	}
	defer raw.ReleaseProgram(handle)
	for i := range params {
		answer, err := readParams(handle, ctype.ProbeKernel(i))
		if err != nil {
			return err
		}
		types[probeKey(&params[i])] = ctype.ReadProbe(answer)
	}
	return nil
}
