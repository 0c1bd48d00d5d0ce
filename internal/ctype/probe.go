package ctype

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A probe asks the device's compiler what type names mean, without running anything. It is a kernel
// whose parameters point to arrays, with the answers as their lengths. The driver's argument info
// then spells them out, as in "char[32]*".

// ProbeKernel returns the name of the kernel that describes the i-th type of a probe.
func ProbeKernel(i int) string { return "gocl_probe_" + strconv.Itoa(i) }

// ProbeSource returns the text to append to a program to ask about the types of params.
func ProbeSource(params []Param) string {
	var b strings.Builder
	b.WriteString("\n\n")
	for _, t := range builtins() {
		fmt.Fprintf(&b, "#undef %v\n", t) // as after "#define float double"
	}
	guarded := func(macro, extension string, kind Kind) {
		fmt.Fprintf(&b, "#ifdef %s\n#pragma OPENCL EXTENSION %[1]s : enable\n#define gocl_is_%s(T) %s\n#else\n#define gocl_is_%[2]s(T) 0\n#endif\n",
			extension, macro, comparisons("", func(k Kind) bool { return k == kind }))
	}
	guarded("half", "cl_khr_fp16", Half)
	guarded("double", "cl_khr_fp64", Double)
	// The scalar half exists without the extension, as storage.
	fmt.Fprintf(&b, "#define gocl_is_value(T) (%s + gocl_is_double(T) + (__builtin_types_compatible_p(T, half) ? %d : gocl_is_half(T))"+
		" + __builtin_types_compatible_p(T, signed char) * %d + __builtin_types_compatible_p(T, bool) * %d)\n",
		comparisons("", func(k Kind) bool { return k != Half && k != Double && !k.IsImage() }),
		code(Number(Half, 1)), code(Number(Char, 1)), code(Number(UChar, 1)))
	for i, p := range params {
		t := "__typeof__(" + p.TypeName() + ")"
		answers := []string{"gocl_is_value(" + t + ")", "sizeof(" + t + ")", "__alignof__(" + t + ")"}
		if p.Access != "" && !p.Pipe {
			answers = []string{strings.ReplaceAll(comparisons(p.Access+" ", Kind.IsImage), "(T,", "("+p.TypeName()+","), "0", "0"}
		}
		fmt.Fprintf(&b, "__kernel void %s(__global char (*gocl_a)[1 + %s], __global char (*gocl_b)[1 + %s], __global char (*gocl_c)[1 + %s]) {}\n",
			ProbeKernel(i), answers[0], answers[1], answers[2])
	}
	return b.String()
}

// code numbers the built-in types from 1.
func code(t Type) int {
	for i, known := range builtins() {
		if known == t {
			return i + 1
		}
	}
	return 0
}

// comparisons returns a C expression for the code of the type T, or 0 if it is none of the kinds.
func comparisons(qualifier string, include func(Kind) bool) string {
	var terms []string
	for _, t := range builtins() {
		if include(t.Kind) && (t.Kind != Image3D || qualifier != "write_only ") { // that one needs an extension
			terms = append(terms, fmt.Sprintf("__builtin_types_compatible_p(T, %s%v) * %d", qualifier, t, code(t)))
		}
	}
	return "(" + strings.Join(terms, " + ") + ")"
}

var arrayLength = regexp.MustCompile(`\[(\d+)\]`)

// ReadProbe returns the type that the parameters of a probe kernel describe, or an opaque one.
func ReadProbe(params []Param) Type {
	var answers []int
	for _, p := range params {
		if m := arrayLength.FindStringSubmatch(p.Declared); m != nil {
			n, _ := strconv.Atoi(m[1])
			answers = append(answers, n-1)
		}
	}
	switch {
	case len(answers) != 3:
	case answers[0] > 0 && answers[0] <= len(builtins()):
		return builtins()[answers[0]-1]
	case answers[0] == 0 && answers[2] > 0:
		return Type{Kind: Aggregate, Size: answers[1], Align: answers[2]}
	}
	return Type{}
}
