package main

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"
)

const commandImports = `package raw

import (
	"unsafe"

	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/signals"
)`

func (c command) goName() string { return strings.TrimPrefix(c.Proto.Name, "cl") }

func (r *registry) writeCore(f *file) error {
	f.line(commandImports)
	for _, ft := range r.Features {
		for _, c := range r.commandsOf(ft) {
			f.line("\nvar proc%s = ffi.Proc{Name: %q}", c.goName(), c.Proto.Name)
			if err := r.writeCommand(f, c, "", "proc"+c.goName(), "OpenCL "+ft.Number); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *registry) writeExtensions(f *file) error {
	f.line(commandImports)
	var table []string
	for _, ft := range r.Extensions {
		since := "0.0.0"
		if ft.Experimental {
			since = cmp.Or(stableSince[ft.Name], ft.Revision)
		}
		for _, c := range r.commandsOf(ft) {
			if err := r.writeCommand(f, c, "(e *Extensions)", fmt.Sprintf("e.procs[%d]", len(table)), ft.Name); err != nil {
				return err
			}
			table = append(table, fmt.Sprintf("{%q, %q, MakeVersion(%s)},", c.Proto.Name, ft.Name, strings.ReplaceAll(since, ".", ", ")))
		}
	}
	f.line("\nvar extensionCommands = [...]extensionCommand{\n%s\n}", strings.Join(table, "\n"))
	f.line("\ntype extensionProcs [len(extensionCommands)]ffi.Proc")
	return nil
}

// paramName turns num_entries into numEntries.
func paramName(c string) string {
	first, rest, _ := strings.Cut(c, "_")
	name := first + exported(rest)
	if token.IsKeyword(name) {
		return name + "Arg"
	}
	return name
}

func (r *registry) writeCommand(f *file, c command, receiver, proc, origin string) error {
	if err := r.checkStack(c); err != nil {
		return err
	}
	var params, args []string
	hasCode := false
	for _, p := range c.Params {
		name, typ := paramName(p.Name), goType(p)
		if p.Name == "errcode_ret" {
			name, hasCode = "&code", true
		} else {
			params = append(params, name+" "+typ)
		}
		switch {
		case typ[0] == '*':
			name = "uintptr(unsafe.Pointer(" + name + "))"
		case typ != "uintptr":
			name = "uintptr(" + name + ")"
		}
		args = append(args, name)
	}
	for len(args) != 6 && len(args) != 9 && len(args) < 16 {
		args = append(args, "0")
	}
	call := fmt.Sprintf("%s.Call%d(%s)", proc, len(args), strings.Join(args, ", "))

	result := goType(c.Proto)
	results, body := "error", "return status("+call+")"
	switch result {
	case "int32":
	case "":
		body = "_, err := " + call + "\nreturn err"
	default:
		value := result + "(r)"
		if strings.Contains(c.Proto.Name, "FunctionAddress") {
			result, value = "uintptr", "r"
		} else if result == "unsafe.Pointer" {
			value = "ffi.Pointer(r)"
		}
		results, body = "("+result+", error)", "r, err := "+call+"\nreturn "+value+", err"
		if hasCode {
			body = "var code int32\nr, err := " + call + "\nreturn " + value + ", status(uintptr(code), err)"
		}
	}
	if startsCompiler[c.Proto.Name] {
		body = "defer signals.Guard()()\n" + body
	}
	f.line("\n// %s calls %s (%s).", c.goName(), c.Proto.Name, origin)
	f.line("func %s %s(%s) %s {\n%s\n}", receiver, c.goName(), strings.Join(params, ", "), results, body)
	return nil
}

// checkStack refuses a signature that one word for each argument would get wrong: macOS on arm64
// packs neighbouring 32-bit arguments once its eight registers are used up.
func (r *registry) checkStack(c command) error {
	narrow := func(d decl) bool {
		return !strings.Contains(d.text(), "*") && strings.HasSuffix(r.underlying(d.Type), "32")
	}
	for i := 9; i < len(c.Params); i++ {
		if narrow(c.Params[i-1]) && narrow(c.Params[i]) {
			return fmt.Errorf("%s: %s would share a stack slot on darwin/arm64", c.Proto.Name, c.Params[i].Name)
		}
	}
	return nil
}
