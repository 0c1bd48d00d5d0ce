package bindgen

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cmd/gocl/internal/cdecl"
	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/quirks"
)

type (
	kernelDecl struct {
		C, Launch, Start string
		Params           []paramDecl
	}
	paramDecl struct {
		Name, Type string
		Argument   string // the expression that goes to Launch
		C          string // its declaration
		Shape      string // what the device that loads the program must agree on

		local string // the element type, if it is a count of local memory
	}
)

var word = regexp.MustCompile(`\w+`)

// typeName returns a parameter's type as the source has it, without a final star, and the same on
// every driver.
func typeName(p cl.Param) (name string, starred bool) {
	name, starred = strings.CutSuffix(word.ReplaceAllStringFunc(p.Type, quirks.DeclaredName), "*")
	name = strings.ReplaceAll(strings.TrimSpace(name), " [", "[")
	if builtin, ok := ctype.Named(name); ok {
		name = builtin.String()
	}
	return name, starred
}

func declaration(p cl.Param) string {
	name, starred := typeName(p)
	words := []string{p.Space, p.Access}
	switch {
	case p.Pipe:
		words = append(words, "pipe")
	case p.Const && starred && p.Space != "constant":
		words = append(words, "const")
	}
	if starred {
		p.Name = "*" + p.Name
	}
	return strings.Join(strings.Fields(strings.Join(append(words, name, p.Name), " ")), " ")
}

// shape must agree with the loader in binding.go.tmpl.
func shape(p cl.Param) string { return strings.TrimSpace(p.Space + " " + p.Resolved) }

// param returns the Go form of a kernel's parameter. Its names are left to nameParams.
func (m *mapper) param(kernel string, i int, p cl.Param, imageType func() string) paramDecl {
	decl := paramDecl{Name: cmp.Or(p.Name, fmt.Sprint("arg", i+1)), C: declaration(p), Shape: shape(p)}
	subject := fmt.Sprintf("kernel %s: parameter %s", kernel, decl.Name)
	untyped := p.Resolved == "void" || p.Resolved == "opaque" && m.isUndefined(p)
	switch {
	case p.Type == "":
		m.refuse(subject, "the driver gives no signature: generate on another device")
	case p.Pipe:
		decl.Type = "*cl.Pipe[" + m.element(p, subject).name + "]"
	case p.Access != "":
		decl.Type = imageType()
	case p.Resolved == "sampler_t":
		decl.Type = "*cl.Sampler"
	case p.Space == "local" && untyped:
		decl.Type, decl.local = "int", "byte"
	case p.Space == "local":
		decl.Type, decl.local = "int", m.element(p, subject).name
	case p.Space != "" && untyped:
		decl.Type = "cl.AnyBuffer"
	case p.Space != "":
		decl.Type = "*cl.Buffer[" + m.element(p, subject).name + "]"
	default:
		decl.Type = m.element(p, subject).name
	}
	return decl
}

// pointee returns the type of a parameter's value or of what it points to, and a C name for that.
func (m *mapper) pointee(p cl.Param) (*cdecl.Type, string) {
	name, starred := typeName(p)
	t := m.decls.Lookup(name)
	if p.Space != "" && !starred && t.Kind == cdecl.Pointer {
		return t.Elem, "__typeof__(*(" + name + ")0)"
	}
	if strings.Contains(name, "[") {
		name = "__typeof__(" + name + ")"
	}
	return t, name
}

// isUndefined reports whether p points to a struct that the source declares and never defines.
func (m *mapper) isUndefined(p cl.Param) bool {
	t, _ := m.pointee(p)
	return t.Kind == cdecl.Struct && t.Tag != "" && t.Fields == nil
}

func (m *mapper) element(p cl.Param, subject string) goType {
	t, name := m.pointee(p)
	number, isNumber := numberNamed(p.Resolved)
	switch {
	case isNumber && t.Kind != cdecl.Enum:
		return number
	case !isNumber && p.Resolved != "struct" || t.Kind == cdecl.Pointer || t.Kind == cdecl.Leaf:
		return m.refuse(subject, "%s has no form in Go", name)
	}
	hint, _ := typeName(p)
	return m.goType(t, place{root: name, subject: subject, hint: hint})
}

// nameParams gives parameters names that hide nothing which a method uses.
func nameParams(params []paramDecl, outer scope) {
	names := newScope("prog", "queue", "work")
	maps.Copy(names, outer)
	for i := range params {
		p := &params[i]
		if p.local == "" {
			p.Name = names.claim(unexported(p.Name), "Arg")
			p.Argument = p.Name
		} else {
			p.Name = names.claim(unexported(p.Name)+"Len", "Arg")
			p.Argument = fmt.Sprintf("cl.Local[%s](%s)", p.local, p.Name)
		}
	}
}
