package cl

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/gocl/gocl/internal/ctype"
)

// errMismatch marks an argument whose type alone explains its refusal.
var errMismatch = errors.New("mismatch")

func mismatchOf(elem *ctype.Go, want ctype.Type) error {
	switch gap := want.Size - elem.Size; {
	case elem.Kind != ctype.Aggregate:
		return errMismatch
	case gap > 0 && gap < want.Align:
		return fmt.Errorf("its elements have %d bytes: if their fields are right, end them with _ [%d]byte", elem.Size, gap)
	}
	return fmt.Errorf("its elements have %d bytes", elem.Size)
}

// wanted describes what the parameter takes.
func (b *binder) wanted() string {
	p := b.param
	resolved := cmp.Or(p.Declared, "a value")
	if p.Type.Kind != ctype.Opaque {
		resolved = p.Type.String()
	}
	switch {
	case p.Pipe:
		return "a pipe of " + resolved
	case p.Access != "":
		return p.Access + " " + resolved
	case p.Space == ctype.Local:
		return "local memory of " + resolved
	case p.IsPointer() && (p.Type.Kind == ctype.Opaque || p.Type.Kind == ctype.Void):
		return "a buffer"
	case p.IsPointer():
		return "a buffer of " + resolved
	}
	return resolved
}

func typeName(t reflect.Type) string {
	if t == nil {
		return "nil"
	}
	name := strings.ReplaceAll(t.String(), "github.com/gocl/gocl/", "")
	if t.Kind() == reflect.Struct && ctype.OwnName(t) == "" {
		name += fmt.Sprintf(" of %d bytes", t.Size())
	}
	return name
}

func (b *binder) explain(t reflect.Type, err error) error {
	if errors.Is(err, errMismatch) {
		return fmt.Errorf("want %s, got %s%s", b.wanted(), typeName(t), b.remedy(t))
	}
	return fmt.Errorf("want %s, got %s: %w", b.wanted(), typeName(t), err)
}

// remedy returns the next step after the usual mistakes, or "".
func (b *binder) remedy(t reflect.Type) string {
	switch {
	case t == nil:
	case b.param.Space == ctype.Local:
		return ": make it with cl.Local"
	case t.Kind() == reflect.Slice && b.param.IsPointer():
		return ": copy it to the device with cl.BufferOf"
	case t.Kind() == reflect.Pointer && ctype.OwnName(t.Elem()) == "" && !b.param.IsPointer():
		return ": pass the value itself"
	}
	return ""
}

func (b *binder) misfit(t reflect.Type, number any) error {
	return fmt.Errorf("want %s, got %s %v, which does not fit", b.wanted(), typeName(t), number)
}
