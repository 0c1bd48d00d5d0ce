// Command gocl shows a machine's OpenCL devices, diagnoses its drivers, measures transfers, checks
// kernel files and turns them into typed Go. "gocl help" lists its commands, and docs/command.md
// describes them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cl"
)

// version is set by the linker in a release.
var version string

// The exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitNoDevice    = 3
	exitInterrupted = 130
)

// An exitError gives an error an exit code of its own.
type exitError struct {
	code int
	error
}

func (e exitError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (exitCode int) {
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false // whatever fails before a command starts is in the command line
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = exitError{exitInterrupted, errors.New("interrupted")}
	}
	fmt.Fprintln(stderr, "gocl:", strings.ReplaceAll(err.Error(), "\n", "; "))
	switch e, hasCode := errors.AsType[exitError](err); {
	case hasCode:
		return e.code
	case !started:
		return exitUsage
	case errors.Is(err, cl.ErrNoDevice):
		return exitNoDevice
	}
	return exitFailure
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "gocl",
		Short: "See OpenCL devices, diagnose and measure them, and turn kernels into typed Go",
		Long: `See OpenCL devices, diagnose and measure them, and turn kernels into typed Go.

Exit codes: 0 success, 1 failure, 2 wrong usage, 3 no working device, 130 interrupted.`,
		Example: `  gocl info
  gocl doctor
  gocl check blur.cl`,
		Version:       buildVersion(),
		Args:          knownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(listFlags)
	root.AddCommand(newInfo(), newDoctor(), newDoctorChild(), newBandwidth(), newCheck(), newGen())
	return root
}

func knownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return fmt.Errorf("unknown command %q: choose from %s", args[0], strings.Join(names, ", "))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
