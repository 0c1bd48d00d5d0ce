package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cmd/gocl/internal/kernelfile"
)

// buildFlags are those that check and gen share.
type buildFlags struct {
	*selection
	defines, includes, passed []string
	standard                  *string
}

func addBuildFlags(cmd *cobra.Command) *buildFlags {
	f := &buildFlags{selection: addSelection(cmd)}
	cmd.Flags().StringArrayVarP(&f.defines, "define", "D", nil, "set a macro, as `NAME[=VALUE]`")
	cmd.Flags().StringArrayVarP(&f.includes, "include", "I", nil, "look for includes in this `folder`")
	cmd.Flags().StringArrayVar(&f.passed, "flag", nil, "give the compiler an `option`, as in --flag=-Werror")
	f.standard = choiceFlag(cmd, "std", "the version of OpenCL C", defaultStandard, "2.0", "3.0")
	must(cmd.MarkFlagDirname("include"))
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"cl"}, cobra.ShellCompDirectiveFilterFileExt)
	return f
}

const defaultStandard = "1.2"

func (f *buildFlags) compilerFlags() (flags []cl.CompilerFlag) {
	if *f.standard != defaultStandard {
		flags = append(flags, cl.CompilerFlag("-cl-std=CL"+*f.standard))
	}
	for _, flag := range f.passed {
		flags = append(flags, cl.CompilerFlag(flag))
	}
	return flags
}

// open turns the program cache off. These builds are not run, and caching costs more than they do.
func (f *buildFlags) open() (*cl.Context, error) {
	for _, dir := range f.includes {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, usagef("-I %s: no such folder", dir)
		}
	}
	if err := os.Setenv("GOCL_CACHE", "off"); err != nil {
		return nil, err
	}
	return f.selection.open()
}

// release closes a context, but leaves a compile behind if the user has stopped waiting for it.
func release(ctx context.Context, c *cl.Context) { _ = c.Shutdown(ctx) }

// build compiles a file, unless vet refuses its text. It writes the compiler's messages to w, whatever the
// outcome.
func (f *buildFlags) build(ctx context.Context, c *cl.Context, path string, w io.Writer, vet func(text string) error) (*cl.Program, error) {
	file, err := kernelfile.Open(path, f.includes)
	if err != nil {
		return nil, err
	}
	if err := vet(file.Text()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var opts []cl.BuildOption
	for _, define := range f.defines {
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		opts = append(opts, cl.Define(name, value))
	}
	for _, flag := range f.compilerFlags() {
		opts = append(opts, flag)
	}
	program, err := file.Build(ctx, c, opts...)
	logs := program.Logs()
	failure, refused := errors.AsType[*cl.BuildError](err)
	if refused {
		logs = failure.Logs
	}
	for _, log := range logs {
		for _, d := range log.Diagnostics {
			d.File = file.Path(d.File)
			fmt.Fprintln(w, d)
		}
		if refused && slices.ContainsFunc(log.Diagnostics, func(d cl.Diagnostic) bool { return d.Severity == "error" }) {
			return nil, fmt.Errorf("%s does not build", path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return program, nil
}
