package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cmd/gocl/internal/bindgen"
	"github.com/gocl/gocl/cmd/gocl/internal/cdecl"
	"github.com/gocl/gocl/internal/atomicfile"
)

type genFlags struct {
	*buildFlags
	config bindgen.Config
	output string
	verify bool
}

func newGen() *cobra.Command {
	f := new(genFlags)
	cmd := &cobra.Command{
		Use:   "gen [--package NAME] [--output FILE.go] FILE.cl",
		Short: "Write typed Go for the kernels of a file",
		Long: `Write a Go file that embeds a kernel file with its includes, and has a method with typed parameters for
each kernel, and a Go type for each struct and enumeration that they take. It needs a device, whose
compiler confirms every type and offset.`,
		Example: `  gocl gen --package blur --output kernels.go blur.cl

  //go:generate go run github.com/gocl/gocl/cmd/gocl gen --output kernels.go blur.cl`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("gen takes one kernel file, not %d", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.buildFlags = addBuildFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.config.Package, "package", "p", "", "the Go package's `name` (default $GOPACKAGE, which go generate sets)")
	flags.StringVarP(&f.output, "output", "o", "", "the Go `file` (default standard output)")
	flags.StringVar(&f.config.Type, "type", "", "the `name` of the kernels' type; in lower case, nothing is exported (default FileKernels)")
	flags.StringVar(&f.config.Prefix, "prefix", "", "a `word` to start the names of structs, enumerations and constants")
	flags.StringSliceVar(&f.config.Kernels, "kernel", nil, "bind only the kernels with these `names`")
	flags.BoolVar(&f.verify, "verify", false, "write nothing, and fail if the output file is out of date")
	must(cmd.MarkFlagFilename("output", "go"))
	return cmd
}

var generatedMark = regexp.MustCompile(`(?m)^\x{FEFF}?// Code generated .* DO NOT EDIT\.\r?$`)

// existing returns what the output file holds now. It refuses one that gen would destroy.
func (f *genFlags) existing() ([]byte, error) {
	if info, err := os.Stat(f.output); err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // there is nothing to lose, and writing reports the rest
	}
	old, err := os.ReadFile(f.output)
	if err == nil && len(bytes.TrimSpace(old)) > 0 && !generatedMark.Match(old) {
		return nil, fmt.Errorf("%s is not a generated file: remove it, or choose another --output", f.output)
	}
	return bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), err
}

func (f *genFlags) run(cmd *cobra.Command, path string) error {
	f.config.File, f.config.Flags = filepath.Base(path), f.compilerFlags()
	f.config.Package = cmp.Or(f.config.Package, os.Getenv("GOPACKAGE"))
	switch err := f.config.Check(); {
	case f.config.Package == "":
		return usagef("gen needs --package, outside go generate")
	case f.verify && f.output == "":
		return usagef("--verify needs --output")
	case err != nil:
		return exitError{exitUsage, err}
	}
	old, err := f.existing()
	if err != nil {
		return err
	}
	var diagnostics bytes.Buffer
	bar := newProgress(cmd.ErrOrStderr(), "generating from "+path, -1)
	code, err := f.generate(cmd, path, &diagnostics)
	endProgress(bar)
	cmd.PrintErr(diagnostics.String())
	write := func(w io.Writer) error {
		_, err := w.Write(code)
		return err
	}
	switch {
	case err != nil || bytes.Equal(old, code):
		return err
	case f.verify:
		return errors.New(f.output + " is out of date: run go generate")
	case f.output == "":
		return write(cmd.OutOrStdout())
	}
	return atomicfile.Write(f.output, 0o666, write)
}

func (f *genFlags) generate(cmd *cobra.Command, path string, diagnostics io.Writer) ([]byte, error) {
	c, err := f.open()
	if err != nil {
		return nil, err
	}
	defer release(cmd.Context(), c)
	program, err := f.build(cmd.Context(), c, path, diagnostics, func(text string) error { return cdecl.Scan(text).CheckLimits() })
	if err != nil {
		return nil, err
	}
	code, err := bindgen.Generate(cmd.Context(), program, f.config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return code, nil
}
