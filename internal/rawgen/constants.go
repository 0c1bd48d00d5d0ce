package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	cCast       = regexp.MustCompile(`\(cl_\w+\) ?`)
	cIntSuffix  = regexp.MustCompile(`\b(0x[0-9a-fA-F]+|\d+)[UL]+\b`)
	cRealSuffix = regexp.MustCompile(`(\.\d+(e[-+]?\d+)?)f\b`)
	objectMacro = regexp.MustCompile(`#define (CL_\w+) (.*)`)
)

// value returns a constant's value as a Go expression.
func (e enum) value() string {
	if v, ok := constantValues[e.Name]; ok {
		return v
	}
	if e.Bitpos != "" {
		return "1 << " + e.Bitpos
	}
	v := cCast.ReplaceAllString(e.Value, "")
	v = cIntSuffix.ReplaceAllString(v, "$1")
	v = cRealSuffix.ReplaceAllString(v, "$1")
	return strings.ReplaceAll(v, "CL_", "")
}

// goName drops the prefix. CL_sRGB becomes SRGB, or it would not be exported.
func (e enum) goName() string {
	name := strings.TrimPrefix(e.Name, "CL_")
	return strings.ToUpper(name[:1]) + name[1:]
}

func isCodes(group string) bool { return strings.HasPrefix(group, "ErrorCodes") }

func (r *registry) writeConstants(f *file) error {
	f.line("package raw\n\nimport \"math\"")
	write := func(title string, enums []enum) {
		if len(enums) == 0 {
			return
		}
		f.line("\n// %s\nconst (", title)
		for _, e := range enums {
			if _, ok := variableValues[e.Name]; !ok {
				f.line("%s = %s", e.goName(), e.value())
			}
		}
		f.line(")")
	}
	for _, g := range r.Groups {
		if !isCodes(g.Name) {
			write(g.Name, g.Enums)
		}
	}
	var macros []enum
	for _, t := range r.Types {
		if m := objectMacro.FindStringSubmatch(t.text()); m != nil {
			macros = append(macros, enum{Name: m[1], Value: m[2]})
		}
	}
	write("Macros", macros)
	f.line("\n// Values that a Go constant cannot hold.\nvar (")
	for _, name := range slices.Sorted(maps.Keys(variableValues)) {
		f.line("%s = %s", enum{Name: name}.goName(), variableValues[name])
	}
	f.line(")")
	return nil
}

func (r *registry) writeCodes(f *file) error {
	var codes []enum
	for _, g := range r.Groups {
		if isCodes(g.Name) {
			codes = append(codes, g.Enums...)
		}
	}
	f.line("package raw\n\n// Result codes.\nconst (")
	for _, e := range codes {
		f.line("%s Code = %s", e.goName(), e.Value)
	}
	f.line(")\n\nvar codeNames = map[Code]string{")
	named := map[string]bool{}
	for _, e := range codes {
		if !named[e.Value] {
			named[e.Value] = true
			f.line("%s: %q,", e.goName(), e.Name)
		}
	}
	f.line("}")
	return nil
}

// writeQueries lists the platform and device queries, with the version or extension that adds each.
func (r *registry) writeQueries(f *file) error {
	f.line("package registry\n\nimport \"github.com/gocl/gocl/cl/raw\"")
	for _, kind := range []string{"Platform", "Device"} {
		f.line("\n// %sQueries lists what clGet%[1]sInfo can be asked.\nvar %[1]sQueries = []Query{", kind)
		for _, ft := range slices.Concat(r.Features, r.Extensions) {
			for _, req := range ft.Requires {
				if !strings.Contains(req.Comment, "cl_"+strings.ToLower(kind)+"_info") {
					continue
				}
				for _, e := range req.Enums {
					if major, minor, ok := strings.Cut(ft.Number, "."); ok {
						f.line("{%q, raw.%s, %s, %s, \"\"},", e.Name, e.goName(), major, minor)
					} else {
						f.line("{%q, raw.%s, 0, 0, %q},", e.Name, e.goName(), ft.Name)
					}
				}
			}
		}
		f.line("}")
	}
	f.line("\n// Groups names the values of the types that device queries return, by the type's name in raw.")
	f.line("var Groups = map[string]Group{")
	for _, g := range r.Groups {
		if g.Name != "cl_device_info" && strings.HasPrefix(g.Name, "cl_device_") || g.Name == "cl_command_queue_properties" {
			f.line("%q: {%t, []Constant{", exported(g.Name), g.Type == "bitmask")
			for _, e := range g.Enums {
				f.line("{%q, raw.%s},", e.Name, e.goName())
			}
			f.line("}},")
		}
	}
	f.line("}")
	return nil
}
