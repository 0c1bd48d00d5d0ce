package ctype

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Go is a Go type that can be copied to a device. There is one *Go for each such type.
type Go struct {
	Type
	Name string
	// GoAlign is the alignment that Go gives the type, which may be less than a device's.
	GoAlign int
	// array marks a plain array, which may be a vector or a C array.
	array bool
}

type layout struct {
	t   *Go
	err error
}

var layouts sync.Map

// Of describes t, or says why a device cannot hold it.
func Of(t reflect.Type) (*Go, error) {
	known, ok := layouts.Load(t)
	if !ok {
		g, err := describe(t)
		if err == nil && g.Size == 0 {
			err = fmt.Errorf("%v has no size", t)
		}
		known, _ = layouts.LoadOrStore(t, layout{g, err})
	}
	l, _ := known.(layout)
	return l.t, l.err
}

var goKinds = map[reflect.Kind]Kind{
	reflect.Int8: Char, reflect.Int16: Short, reflect.Int32: Int, reflect.Int64: Long,
	reflect.Uint8: UChar, reflect.Uint16: UShort, reflect.Uint32: UInt, reflect.Uint64: ULong,
	reflect.Float32: Float, reflect.Float64: Double,
}

// OwnName returns the name of a type of package cl without its type arguments, and "" for others.
func OwnName(t reflect.Type) string {
	if t.PkgPath() != strings.TrimSuffix(reflect.TypeFor[Go]().PkgPath(), "internal/ctype")+"cl" {
		return ""
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

func describe(t reflect.Type) (*Go, error) {
	g := &Go{Name: strings.ReplaceAll(t.String(), "github.com/gocl/gocl/", ""), GoAlign: t.Align()}
	switch kind, scalar := goKinds[t.Kind()]; {
	case OwnName(t) == "Half":
		g.Type = Number(Half, 1)
	case scalar:
		g.Type = Number(kind, 1)
	case t.Kind() == reflect.Complex64:
		g.Type, g.array = Type{Float, 2, 8, 4}, true
	case t.Kind() == reflect.Complex128:
		g.Type, g.array = Type{Double, 2, 16, 8}, true
	case t.Kind() == reflect.Array:
		return g, g.describeArray(t)
	case t.Kind() == reflect.Struct:
		return g, g.describeStruct(t)
	case t.Kind() == reflect.Int || t.Kind() == reflect.Uint || t.Kind() == reflect.Uintptr:
		return nil, fmt.Errorf("%v has no fixed size: use int32, int64, uint32 or uint64", t)
	case t.Kind() == reflect.Bool:
		return nil, fmt.Errorf("%v has no fixed form on a device: use uint8 or int32", t)
	default:
		return nil, fmt.Errorf("%v holds pointers, which mean nothing on a device", t)
	}
	return g, nil
}

func (g *Go) describeArray(t reflect.Type) error {
	elem, err := describe(t.Elem())
	if err != nil {
		return err
	}
	if lanes, ok := strings.CutPrefix(OwnName(t), "Vec"); ok {
		n, _ := strconv.Atoi(lanes)
		g.Type = Number(elem.Kind, n)
		return nil
	}
	g.Type, g.array = Type{Aggregate, 0, int(t.Size()), elem.Align}, true
	if elem.Lanes == 1 && slices.Contains(laneCounts[1:], t.Len()) {
		g.Kind, g.Lanes = elem.Kind, t.Len()
	}
	return nil
}

// describeStruct checks that each field lies where OpenCL C would put it. Go aligns a vector to its
// components only.
func (g *Go) describeStruct(t reflect.Type) error {
	g.Type = Type{Aggregate, 0, int(t.Size()), 1}
	for f := range t.Fields() {
		if f.Type.PkgPath() == "structs" { // HostLayout
			continue
		}
		field, err := describe(f.Type)
		if err != nil {
			return fmt.Errorf("field %s of %v: %w", f.Name, t, err)
		}
		if gap := padding(int(f.Offset), field.Align); gap != 0 {
			return fmt.Errorf("field %s of %v is at offset %d, but a device aligns %s to %d bytes: put _ [%d]byte before it",
				f.Name, t, f.Offset, field.Name, field.Align, gap)
		}
		g.Align = max(g.Align, field.Align)
	}
	if gap := padding(g.Size, g.Align); gap != 0 {
		return fmt.Errorf("%v has %d bytes, but a device pads it to %d: end it with _ [%d]byte", t, g.Size, g.Size+gap, gap)
	}
	return nil
}

func padding(offset, align int) int { return (align - offset%align) % align }

// Is reports whether a Go value has the very bits of a value of type t.
func (g *Go) Is(t Type) bool {
	switch {
	case g.Size != t.Size:
		return false
	case t.Kind == Aggregate:
		return g.Kind == Aggregate || g.array
	}
	return g.Kind == t.Kind && (g.Lanes == t.Lanes || g.array && t.Lanes == 3)
}

// Fills reports whether a Go value can be passed for t, which it can also do without a float3's padding.
func (g *Go) Fills(t Type) bool {
	return g.Is(t) || g.Lanes == 3 && t == Number(g.Kind, 3)
}

// Serves reports whether memory that holds elements of g may be passed for a pointer to t.
func (g *Go) Serves(t Type) bool {
	return t.Kind == Void || t.Kind == Opaque || g.Is(t) || g.Lanes == 1 && g.Kind == t.Kind
}
