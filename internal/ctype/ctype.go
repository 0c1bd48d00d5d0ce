// Package ctype describes the types of OpenCL C, and decides which Go values may stand for them.
package ctype

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Kind is a class of types. A vector has the kind of its components.
type Kind uint8

// The kinds, in the order of kindNames.
const (
	Opaque Kind = iota // nothing is known
	Aggregate
	Void
	Char
	Short
	Int
	Long
	UChar
	UShort
	UInt
	ULong
	Half
	Float
	Double
	Sampler
	Image1D
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image3D
)

var kindNames = [...]string{
	"opaque", "struct", "void", "char", "short", "int", "long", "uchar", "ushort", "uint", "ulong",
	"half", "float", "double", "sampler_t",
	"image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t", "image2d_array_t", "image3d_t",
}

var kindSizes = [len(kindNames)]int{
	Char: 1, Short: 2, Int: 4, Long: 8, UChar: 1, UShort: 2, UInt: 4, ULong: 8, Half: 2, Float: 4, Double: 8,
}

func (k Kind) String() string { return kindNames[k] }

// IsNumber reports whether k is an integer or floating-point kind.
func (k Kind) IsNumber() bool { return Char <= k && k <= Double }

// IsImage reports whether k is a kind of image.
func (k Kind) IsImage() bool { return k >= Image1D }

var laneCounts = []int{1, 2, 3, 4, 8, 16}

// A Type is an OpenCL C type with its typedefs resolved. Of a struct, a union or an array only the
// size and alignment are known.
type Type struct {
	Kind        Kind
	Lanes       int // 1 for a scalar number
	Size, Align int
}

// Number returns a scalar or vector type.
func Number(k Kind, lanes int) Type {
	size := kindSizes[k] * lanes
	if lanes == 3 {
		size += kindSizes[k]
	}
	return Type{k, lanes, size, size}
}

func (t Type) String() string {
	switch {
	case t.Kind == Aggregate:
		return fmt.Sprintf("struct of %d bytes", t.Size)
	case t.Lanes > 1:
		return t.Kind.String() + strconv.Itoa(t.Lanes)
	}
	return t.Kind.String()
}

// builtins lists every type that the language names.
var builtins = sync.OnceValue(func() []Type {
	var list []Type
	for k := Void; k <= Image3D; k++ {
		if !k.IsNumber() {
			list = append(list, Type{Kind: k})
			continue
		}
		for _, lanes := range laneCounts {
			list = append(list, Number(k, lanes))
		}
	}
	return list
})

var byName = sync.OnceValue(func() map[string]Type {
	m := map[string]Type{}
	for _, t := range builtins() {
		m[t.String()] = t
	}
	for _, name := range []string{"char", "short", "int", "long"} {
		m["signed "+name], m["unsigned "+name] = m[name], m["u"+name]
	}
	for _, name := range []string{"int", "uint", "long", "ulong", "float", "double"} {
		m["atomic_"+name], m["_Atomic("+name+")"] = m[name], m[name]
	}
	m["bool"], m["_Bool"] = m["uchar"], m["uchar"]
	m["image2d_depth_t"], m["image2d_array_depth_t"] = m["image2d_t"], m["image2d_array_t"]
	return m
})

// Named returns the built-in type of that name.
func Named(name string) (Type, bool) {
	t, ok := byName()[name]
	return t, ok
}

// MarshalText writes a type as saved programs hold it.
func (t Type) MarshalText() ([]byte, error) {
	if t.Kind == Aggregate {
		return fmt.Appendf(nil, "struct %d %d", t.Size, t.Align), nil
	}
	return []byte(t.String()), nil
}

// UnmarshalText reads what MarshalText wrote.
func (t *Type) UnmarshalText(text []byte) error {
	var ok bool
	if *t, ok = Named(string(text)); ok || string(text) == Opaque.String() {
		return nil
	}
	t.Kind = Aggregate
	if _, err := fmt.Sscanf(string(text), "struct %d %d", &t.Size, &t.Align); err != nil || t.Size < 0 || t.Align < 1 {
		return fmt.Errorf("unknown type %q", text)
	}
	return nil
}

// A Space is an address space, as OpenCL C spells it. It is empty when the driver does not tell.
type Space string

// The address spaces.
const (
	Private  Space = "private"
	Global   Space = "global"
	Constant Space = "constant"
	Local    Space = "local"
)

// A Param is one parameter of a kernel.
type Param struct {
	Name     string `json:"name,omitempty"`
	Declared string `json:"declared,omitempty"` // the type's name as the driver gives it
	Space    Space  `json:"space,omitempty"`
	Access   string `json:"access,omitempty"` // of an image or a pipe
	Const    bool   `json:"const,omitempty"`
	Pipe     bool   `json:"pipe,omitempty"`
	Type     Type   `json:"type"` // of the value, or of what is pointed to
}

// IsPointer reports whether the parameter takes a buffer or local memory.
func (p *Param) IsPointer() bool {
	return slices.Contains([]Space{Global, Constant, Local}, p.Space) && p.Access == "" && !p.Pipe
}

// TypeName returns the name of p.Type, in a form that __typeof__ takes.
func (p *Param) TypeName() string {
	name, starred := strings.CutSuffix(p.Declared, "*")
	if p.IsPointer() && !starred && name != "" {
		return "*(" + name + ")0" // a typedef of a pointer
	}
	return strings.TrimSpace(name)
}

// String returns the parameter's declaration.
func (p *Param) String() string {
	var words []string
	if p.IsPointer() {
		words = append(words, string(p.Space))
	}
	if p.Const && p.IsPointer() && p.Space != Constant {
		words = append(words, "const")
	}
	words = append(words, p.Access)
	if p.Pipe {
		words = append(words, "pipe")
	}
	return strings.Join(strings.Fields(strings.Join(append(words, p.Declared, p.Name), " ")), " ")
}
