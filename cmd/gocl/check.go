package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cl"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE.cl...",
		Short: "Build kernel files, and show their diagnostics, signatures and limits",
		Long: `Build each file for a device. Diagnostics go to standard error as file:line:column: message, and each
kernel's signature and limits to standard output.`,
		Example: `  gocl check blur.cl
  gocl check -D RADIUS=3 -I include --device gpu kernels/*.cl`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("check needs at least one kernel file")
			}
			return nil
		},
	}
	f := addBuildFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c, err := f.open()
		if err != nil {
			return err
		}
		defer release(cmd.Context(), c)
		var failures []error
		for _, path := range paths {
			var diagnostics bytes.Buffer
			bar := newProgress(cmd.ErrOrStderr(), "building "+path, -1)
			program, err := f.build(cmd.Context(), c, path, &diagnostics, func(string) error { return nil })
			endProgress(bar)
			cmd.PrintErr(diagnostics.String())
			if err == nil {
				err = writeKernels(cmd.OutOrStdout(), path, program)
				_ = program.Close()
			}
			failures = append(failures, err)
		}
		return errors.Join(failures...)
	}
	return cmd
}

func writeKernels(w io.Writer, path string, program *cl.Program) error {
	kernels, err := program.Kernels()
	if err != nil {
		return err
	}
	device := program.Devices()[0]
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s builds for %v\n", path, device)
	if len(kernels) == 0 {
		fmt.Fprintln(&out, "  no kernels")
	}
	for _, k := range kernels {
		limits, err := k.Limits(device)
		if err != nil {
			return err
		}
		group := fmt.Sprintf("up to %d, best in multiples of %d", limits.MaxGroupSize, limits.PreferredGroupMultiple)
		if g := limits.RequiredGroup; g[0] != 0 {
			group = fmt.Sprintf("exactly %d x %d x %d", g[0], g[1], g[2])
		}
		fmt.Fprintf(&out, "  %v\n    work-group %s; local memory %s of %s; private memory %s\n",
			k, group, roughSize(limits.LocalMemory), roughSize(device.Info().LocalMemSize), roughSize(limits.PrivateMemory))
	}
	_, err = out.WriteTo(w)
	return err
}
