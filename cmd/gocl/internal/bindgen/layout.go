package bindgen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gocl/gocl/cmd/gocl/internal/cdecl"
	"github.com/gocl/gocl/internal/ctype"
)

// A goType is the Go form of a C type.
type goType struct {
	name        string
	size, align int // the alignment is what cl demands of it in a struct
	// loose is a form that needs less alignment, for a packed struct: a plain array for a vector.
	loose *goType
}

func arrayOf(n int, elem goType) goType {
	t := goType{name: fmt.Sprintf("[%d]%s", n, elem.name), size: n * elem.size, align: elem.align}
	if elem.loose != nil {
		t.loose = new(arrayOf(n, *elem.loose))
	}
	return t
}

var scalarNames = map[ctype.Kind]string{
	ctype.Char: "int8", ctype.Short: "int16", ctype.Int: "int32", ctype.Long: "int64",
	ctype.UChar: "uint8", ctype.UShort: "uint16", ctype.UInt: "uint32", ctype.ULong: "uint64",
	ctype.Half: "cl.Half", ctype.Float: "float32", ctype.Double: "float64",
}

// numberNamed returns the form of a built-in scalar or vector type.
func numberNamed(name string) (goType, bool) {
	t, ok := ctype.Named(name)
	if !ok || !t.Kind.IsNumber() {
		return goType{}, false
	}
	size := ctype.Number(t.Kind, 1).Size
	scalar := goType{name: scalarNames[t.Kind], size: size, align: size}
	if t.Lanes == 1 {
		return scalar, true
	}
	return goType{fmt.Sprintf("cl.Vec%d[%s]", t.Lanes, scalar.name), t.Size, t.Align, new(arrayOf(t.Size/size, scalar))}, true
}

// A place is somewhere that a type occurs: a way into a type that C can name.
type place struct {
	root, path string // "struct body" and ".moons[0].mass"
	subject    string // the kernel, parameter and field, for errors
	hint       string // a Go name for a type that has none in C
}

func (p place) expr() string { return "(*(__global " + p.root + " *)0)" + p.path }

func (p place) String() string { return p.root + p.path }

func (p place) offset() string {
	return fmt.Sprintf("__builtin_offsetof(%s, %s)", p.root, strings.TrimPrefix(p.path, "."))
}

func (p place) element() place {
	p.path += "[0]"
	return p
}

func (p place) field(name string) place {
	return place{p.root, p.path + "." + name, p.subject + ": field " + name, p.hint + exported(name)}
}

type (
	structDecl struct {
		Name, C string
		Size    int
		Fields  []fieldDecl
	}
	fieldDecl struct{ Name, Type, Comment string }
	enumDecl  struct {
		Name, C, Type string
		Constants     []constantDecl
	}
	constantDecl struct {
		Name  string
		Value int
	}
)

// A check is a fact about the layout that the generated code relies on, as a C expression.
type check struct{ condition, claim string }

// A mapper gives C types their Go forms. It goes on after a refusal, so that a first pass with no
// answers can collect every question.
type mapper struct {
	survey  *survey
	decls   *cdecl.Decls
	declare func(name, suffix string) string // claims a name in the package
	known   map[*cdecl.Type]goType
	structs []structDecl
	enums   []enumDecl
	checks  []check
	err     error // the first refusal
}

func (m *mapper) refuse(subject, reason string, args ...any) goType {
	m.err = cmp.Or(m.err, fmt.Errorf("%s: %s", subject, fmt.Sprintf(reason, args...)))
	return goType{}
}

func (m *mapper) rely(condition, claim string, args ...any) {
	m.checks = append(m.checks, check{condition, fmt.Sprintf(claim, args...)})
}

func (m *mapper) sizeOf(at place) int {
	size := m.survey.number("sizeof("+at.expr()+")", at.subject)
	m.rely(fmt.Sprintf("sizeof(%s) == %d", at.expr(), size), "%v has %d bytes", at, size)
	return size
}

func (m *mapper) goType(t *cdecl.Type, at place) goType {
	switch t.Kind {
	case cdecl.Array:
		return m.array(t, at)
	case cdecl.Union:
		return m.refuse(at.subject, "Go has no unions")
	case cdecl.Pointer:
		if size := m.sizeOf(at); size != 8 {
			return m.refuse(at.subject, "it is a pointer of %d bytes, and addresses have 8", size)
		}
		return goType{name: "uint64", size: 8, align: 8}
	case cdecl.Leaf:
		return m.leaf(t, at)
	case cdecl.Struct, cdecl.Enum:
	}
	if name := t.Name(); name != "" {
		if at.String() != name {
			m.rely(sameType(at.expr(), name), "%v is %s", at, name)
		}
		_, tag, _ := strings.Cut(t.Tag, " ")
		at = place{root: name, subject: at.subject, hint: cmp.Or(strings.TrimSuffix(t.Alias, "_t"), tag)}
	}
	if _, ok := m.known[t]; !ok {
		m.known[t] = goType{} // ends the recursion if a type is declared to hold itself
		if t.Kind == cdecl.Enum {
			m.known[t] = m.enum(t, at)
		} else {
			m.known[t] = m.record(t, at)
		}
	}
	return m.known[t]
}

func sameType(expr, name string) string {
	return fmt.Sprintf("__builtin_types_compatible_p(__typeof__(%s), %s)", expr, name)
}

// otherSpellings lists the types that cl reports as another of the same form.
var otherSpellings = map[string]string{"char": "signed char", "uchar": "bool"}

func (m *mapper) leaf(t *cdecl.Type, at place) goType {
	describe := m.survey.typeOf
	if t.Kind == cdecl.Enum {
		describe = m.survey.valueOf
	}
	answer := describe(at.expr(), at.subject)
	name := answer.Resolved
	if strings.HasPrefix(t.Tag, "atomic_") {
		name = t.Tag
	}
	number, ok := numberNamed(name)
	if !ok || number.size != answer.Size {
		return m.refuse(at.subject, "its type is not a number, and no declaration of it was found")
	}
	condition := sameType(at.expr(), name)
	if other, ok := otherSpellings[name]; ok {
		condition += " || " + sameType(at.expr(), other)
	}
	m.rely(condition, "%v is %s", at, name)
	return number
}

func (m *mapper) array(t *cdecl.Type, at place) goType {
	if t.Unsized {
		return m.refuse(at.subject, "it is an array with no length")
	}
	elem := m.goType(t.Elem, at.element())
	size := m.sizeOf(at)
	if size <= 0 || elem.size <= 0 {
		return m.refuse(at.subject, "it has no size")
	}
	return arrayOf(size/elem.size, elem)
}

func (m *mapper) enum(t *cdecl.Type, at place) goType {
	number := m.leaf(t, at)
	decl := enumDecl{Name: m.declare(at.hint, "Type"), C: at.String(), Type: number.name}
	for _, name := range t.Constants {
		value := m.survey.signed(name, at.subject+": constant "+name)
		m.rely(fmt.Sprintf("%s == %d", name, value), "%s is %d", name, value)
		decl.Constants = append(decl.Constants, constantDecl{m.declare(name, "Value"), value})
	}
	m.enums, number.name = append(m.enums, decl), decl.Name
	return number
}

// members lists the fields of a struct, with those of its anonymous structs in their place.
func members(t *cdecl.Type) (fields []cdecl.Field) {
	for _, f := range t.Fields {
		if f.Name == "" && f.Type.Kind == cdecl.Struct && !f.Bits {
			fields = append(fields, members(f.Type)...)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

func (m *mapper) record(t *cdecl.Type, at place) goType {
	size, deviceAlign := m.sizeOf(at), m.survey.number("__alignof__(__typeof__("+at.expr()+"))", at.subject)
	decl := structDecl{Name: m.declare(at.hint, "Type"), C: at.String(), Size: size}
	names, end, align := newScope(), 0, 1
	padTo := func(offset int, subject string) {
		if gap := offset - end; gap < 0 || gap >= deviceAlign {
			m.refuse(subject, "the bytes from %d to %d belong to no field that was found", end, offset)
		} else if gap > 0 {
			decl.Fields = append(decl.Fields, fieldDecl{Name: "_", Type: fmt.Sprintf("[%d]byte", gap)})
		}
	}
	for _, f := range members(t) {
		field, offset := m.field(f, at, size)
		padTo(offset, at.field(f.Name).subject)
		comment := fmt.Sprintf("%s, at offset %d", f.Name, offset)
		if f.Type.Kind == cdecl.Pointer {
			comment += ": a pointer, from Buffer.Address"
		}
		decl.Fields = append(decl.Fields, fieldDecl{names.claim(exported(f.Name), ""), field.name, comment})
		end, align = offset+field.size, max(align, field.align)
	}
	if end == 0 {
		return m.refuse(at.subject, "%v has no fields", at)
	}
	padTo(size, at.subject)
	m.structs = append(m.structs, decl)
	return goType{name: decl.Name, size: size, align: align}
}

// field returns the form and the offset of a field of a struct, which has the given place and size.
func (m *mapper) field(f cdecl.Field, parent place, size int) (goType, int) {
	if f.Name == "" && len(f.Type.Fields) > 0 { // an anonymous union goes by its first member
		f.Name = f.Type.Fields[0].Name
	}
	at := parent.field(cmp.Or(f.Name, "with no name"))
	switch {
	case f.Bits:
		return m.refuse(at.subject, "Go has no bit-fields"), 0
	case f.Type.Kind == cdecl.Union:
		return m.goType(f.Type, at), 0
	}
	t, position := m.goType(f.Type, at), at.offset()
	if parent.path != "" {
		position += " - " + parent.offset()
	}
	offset := m.survey.number(position, at.subject)
	m.rely(fmt.Sprintf("%s == %d", position, offset), "%v is at offset %d", at, offset)
	for form := &t; form != nil && form.align > 0; form = form.loose {
		if offset%form.align == 0 && size%form.align == 0 {
			return *form, offset
		}
	}
	return m.refuse(at.subject, "it is packed at offset %d of %d bytes, where Go cannot put %s", offset, size, t.name), offset
}
