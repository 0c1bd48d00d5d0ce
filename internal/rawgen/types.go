package main

import (
	"fmt"
	"regexp"
	"strings"
)

// exported turns a C name such as cl_device_id into DeviceID.
func exported(name string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(strings.TrimPrefix(name, "cl_"), "_") {
		if s, ok := spellings[word]; ok {
			b.WriteString(s)
		} else if word != "" {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return b.String()
}

var arrayLength = regexp.MustCompile(`\[CL_(\w+)\]`)

// goType returns the Go type of a parameter, result or member.
func goType(d decl) string {
	text := d.text()
	if strings.Contains(text, "CL_CALLBACK") {
		return "Callback"
	}
	if d.Name == "user_data" {
		return "uintptr" // the driver keeps it, so it cannot be a Go pointer
	}
	depth := strings.Count(text, "*") + strings.Count(text, "[]")
	name, ok := basicTypes[d.Type]
	switch {
	case opaqueTypes[d.Type] && depth == 0:
		return ""
	case opaqueTypes[d.Type]:
		name, depth = "unsafe.Pointer", depth-1
	case !ok:
		name = exported(d.Type)
	}
	if m := arrayLength.FindStringSubmatch(text); m != nil {
		name = "[" + m[1] + "]" + name
	}
	return strings.Repeat("*", depth) + name
}

// underlying returns the Go type under a C typedef.
func (r *registry) underlying(name string) string {
	if basic, ok := basicTypes[name]; ok {
		return basic
	}
	for _, t := range r.Types {
		if t.Name == name && !strings.Contains(t.text(), "*") {
			return r.underlying(t.Type)
		}
	}
	return "uintptr"
}

var unionMember = regexp.MustCompile(`^union \{.*\b(\w+) (\w+); \}$`)

func (r *registry) writeTypes(f *file) error {
	f.line("package raw\n\nimport (\n\"structs\"\n\"unsafe\"\n)")
	for _, t := range r.Types {
		_, basic := basicTypes[t.Name]
		switch {
		case t.Category == "struct":
			f.line("\n// %s is %s.\ntype %[1]s struct {\n_ structs.HostLayout", exported(t.Struct), t.Struct)
			for _, m := range t.Members {
				if u := unionMember.FindStringSubmatch(m.text()); u != nil {
					m = decl{Type: u[1], Name: u[2]}
				}
				if m.Name == "" {
					return fmt.Errorf("%s: cannot read the member %q", t.Struct, m.text())
				}
				f.line("%s %s", exported(m.Name), goType(m))
			}
			f.line("}")
		case strings.HasPrefix(t.text(), "typedef") && !basic && !opaqueTypes[t.Name]:
			f.line("\n// %s is %s.\ntype %[1]s %[3]s", exported(t.Name), t.Name, r.underlying(t.Name))
		}
	}
	return nil
}
