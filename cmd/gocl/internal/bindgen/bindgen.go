// Package bindgen writes typed Go for the kernels of a program. The source gives the names of fields,
// and the device's compiler gives every type, offset and value.
package bindgen

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cmd/gocl/internal/cdecl"
)

// Config says what to write.
type Config struct {
	File    string // the name of the kernel file, without its folder
	Package string
	// Type names the program's Go type. If it is not exported, no name in the package is.
	// The default comes from File.
	Type    string
	Prefix  string            // for the names of structs, enumerations and their constants
	Kernels []string          // all of them, if empty
	Flags   []cl.CompilerFlag // that the program was built with
}

// packageNames are those that generated code imports or uses, or that Go keeps for functions.
var packageNames = strings.Fields("cl context fmt structs strings init main _ ctx c opts err prog program queue work")

// Check reports a name that Go would not take.
func (c Config) Check() error {
	switch {
	case !token.IsIdentifier(c.Package) || c.Package == "_":
		return fmt.Errorf("%q is not a package name", c.Package)
	case c.Type != "" && (!token.IsIdentifier(c.Type) || isReserved(c.Type) || slices.Contains(packageNames, c.Type)):
		return fmt.Errorf("%q cannot name the type: it is no Go identifier, or is in use", c.Type)
	case c.Prefix != "" && !token.IsIdentifier(c.Prefix):
		return fmt.Errorf("the prefix %q is no Go identifier", c.Prefix)
	}
	return nil
}

// A binding is what the template takes.
type binding struct {
	Config
	Load, Image, SourceName, Source string
	Methods                         []kernelDecl
	Structs                         []structDecl
	Enums                           []enumDecl
}

//go:embed binding.go.tmpl
var bindingTemplate string

// Generate returns a Go file for a program that was built from source.
func Generate(ctx context.Context, p *cl.Program, config Config) ([]byte, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	kernels, err := chooseKernels(p, config.Kernels)
	if err != nil {
		return nil, err
	}
	cc := compiler{c: p.Context()}
	for _, flag := range config.Flags {
		cc.flags = append(cc.flags, flag)
	}
	text := cdecl.UnixLines(p.Source()) // the same from any checkout
	decls, err := cc.declarations(ctx, text)
	if err != nil {
		return nil, err
	}
	s := &survey{answers: map[string]cl.Param{}}
	bind(kernels, config, s, decls) // for its questions alone
	if err := s.run(ctx, cc, text, decls); err != nil {
		return nil, err
	}
	b, m := bind(kernels, config, s, decls)
	if m.err != nil {
		return nil, m.err
	}
	if b.Source = text; len(m.checks) > 0 {
		b.Source += "\n\n" + decls.Shield(assertions(m.checks))
		confirmed, err := cc.c.Build(ctx, b.Source, cc.flags...)
		if err != nil {
			return nil, fmt.Errorf("confirm the layout: %w", err)
		}
		defer confirmed.Close()
	}
	var out bytes.Buffer
	t := template.Must(template.New("").Funcs(template.FuncMap{"literal": literal}).Parse(bindingTemplate))
	if err := t.Execute(&out, b); err != nil {
		return nil, err
	}
	return format.Source(out.Bytes())
}

func chooseKernels(p *cl.Program, wanted []string) ([]*cl.Kernel, error) {
	for _, name := range wanted {
		if _, err := p.Kernel(name); err != nil {
			return nil, err
		}
	}
	kernels, err := p.Kernels()
	if err == nil && len(kernels) == 0 {
		return nil, errors.New("it has no kernels")
	}
	return slices.DeleteFunc(kernels, func(k *cl.Kernel) bool { return len(wanted) > 0 && !slices.Contains(wanted, k.Name()) }), err
}

func bind(kernels []*cl.Kernel, config Config, s *survey, decls *cdecl.Decls) (*binding, *mapper) {
	if config.Type == "" {
		stem, _, _ := strings.Cut(config.File, ".")
		config.Type = strings.TrimSuffix(exported(stem), "Kernels") + "Kernels"
	}
	names, spell := newScope(append(slices.Clip(packageNames), config.Type)...), unexported
	if token.IsExported(config.Type) {
		spell = exported
	}
	b := &binding{Config: config}
	b.Load, b.SourceName = names.claim(spell("load_"+config.Type), ""), names.claim(unexported(config.Type+"_source"), "")
	imageType := sync.OnceValue(func() string {
		b.Image = names.claim(config.Type+"Image", "")
		return b.Image
	})
	m := &mapper{survey: s, decls: decls, known: map[*cdecl.Type]goType{}, declare: func(name, suffix string) string {
		if config.Prefix != "" {
			name = config.Prefix + "_" + exported(name)
		}
		return names.claim(spell(name), suffix)
	}}
	// Besides its own methods, a type must avoid those whose signatures go vet knows.
	methods := newScope(strings.Fields(`Close Program GobDecode GobEncode MarshalJSON MarshalXML ReadByte
		ReadRune UnmarshalJSON UnmarshalXML UnreadByte UnreadRune WriteByte`)...)
	for _, k := range kernels {
		decl := kernelDecl{C: k.Name(), Launch: methods.claim(exported(k.Name()), "Kernel")}
		for i, p := range k.Params() {
			decl.Params = append(decl.Params, m.param(k.Name(), i, p, imageType))
		}
		b.Methods = append(b.Methods, decl)
	}
	for i := range b.Methods {
		k := &b.Methods[i]
		k.Start = methods.claim("Start"+k.Launch, "")
		nameParams(k.Params, names)
	}
	b.Structs, b.Enums = m.structs, m.enums
	return b, m
}

// assertions returns C that does not compile on a device whose layout differs.
func assertions(checks []check) string {
	var b strings.Builder
	b.WriteString("#line 1 \"layout\"\n#define gocl_rely(name, fact, claim) enum { name = (fact) }; " +
		"_Static_assert(name, \"the layout differs on this device: the Go code was generated where \" claim);\n")
	for i, c := range checks {
		fmt.Fprintf(&b, "gocl_rely(gocl_fact_%d, %s, %q)\n", i, c.condition, c.claim)
	}
	return b.String()
}

// unsafeInRaw matches what a raw string cannot hold, and what go generate would obey in one.
var unsafeInRaw = regexp.MustCompile("[`\\r\\x00\\x{FEFF}\\x{FFFD}]+|//go:")

// literal returns a Go constant that is exactly text, and keeps its lines.
func literal(text string) string {
	return "`" + unsafeInRaw.ReplaceAllStringFunc(text, func(s string) string { return "` + " + strconv.Quote(s) + " + `" }) + "`"
}
