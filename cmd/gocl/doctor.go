package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cmd/gocl/internal/doctor"
)

const doctorChildName = "doctor-child"

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why OpenCL does not work",
		Long: `Try each registered driver in a process of its own, then all of them together, and run a kernel on
every device. It succeeds if the device that cl.Open picks works.`,
		Example: `  gocl doctor
  gocl doctor --json --timeout 2m`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	timeout := cmd.Flags().Duration("timeout", 30*time.Second, "how long one step may take before a driver counts as hung")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *timeout <= 0 {
			return usagef("--timeout must be above 0, such as 30s")
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		bar := newProgress(cmd.ErrOrStderr(), "trying drivers", -1)
		report, err := doctor.Examine(cmd.Context(), doctor.Config{Command: []string{self, doctorChildName}, Timeout: *timeout})
		endProgress(bar)
		switch {
		case err != nil:
		case *asJSON:
			err = writeJSON(cmd.OutOrStdout(), report)
		default:
			err = writeTable(cmd.OutOrStdout(), 0, func(w io.Writer) { writeReport(w, report) })
		}
		if err == nil && !report.Healthy() {
			return exitError{exitNoDevice, errors.New("cl.Open finds no working device")}
		}
		return err
	}
	return cmd
}

func newDoctorChild() *cobra.Command {
	return &cobra.Command{
		Use: doctorChildName, Hidden: true, DisableFlagParsing: true,
		Run: func(cmd *cobra.Command, args []string) { doctor.Child(cmd.Context(), cmd.OutOrStdout(), args) },
	}
}

func writeReport(w io.Writer, r *doctor.Report) {
	fmt.Fprintf(w, "OpenCL library\n  %s\n", cmp.Or(r.Library, "none was loaded"))
	if len(r.Variables) > 0 {
		fmt.Fprintln(w, "\nEnvironment")
	}
	for _, v := range r.Variables {
		fmt.Fprintf(w, "  %s=%q %s\n", v.Name, v.Value, v.Effect)
	}
	fmt.Fprintln(w, "\nDrivers, each alone")
	if len(r.Drivers) == 0 {
		fmt.Fprintln(w, "  none is registered")
	}
	for _, d := range r.Drivers {
		fmt.Fprintf(w, "  %s: %s", d.Entry, d.File)
		if d.HiddenBy != "" {
			fmt.Fprintf(w, " (hidden by %s)", d.HiddenBy)
		}
		fmt.Fprintln(w)
		writeTrial(w, d.Alone, func(d doctor.Device) string { return d.Name })
	}
	fmt.Fprintln(w, "\nDevices, as programs see them")
	writeTrial(w, r.Trial, func(d doctor.Device) string {
		text := fmt.Sprintf("%s %s (%s)", d.ID, d.Name, d.Platform)
		if d.Default {
			text += ", which cl.Open picks"
		}
		return text
	})
	if len(r.Advice) > 0 {
		fmt.Fprintln(w, "\nWhat to do")
	}
	for _, advice := range r.Advice {
		fmt.Fprintf(w, "  %s\n", advice)
	}
}

func writeTrial(w io.Writer, t doctor.Trial, describe func(doctor.Device) string) {
	for _, d := range t.Devices {
		if d.Problem == "" {
			fmt.Fprintf(w, "    ok    ran a kernel on %s\n", describe(d))
		} else {
			fmt.Fprintf(w, "    FAIL  %s: %s\n", describe(d), d.Problem)
		}
	}
	if t.Problem != "" {
		fmt.Fprintf(w, "    FAIL  %s\n", t.Problem)
	} else if len(t.Devices) == 0 {
		fmt.Fprintln(w, "    ok    loads")
	}
}
