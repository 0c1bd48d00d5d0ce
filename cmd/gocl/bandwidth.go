package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gocl/gocl/cmd/gocl/internal/bandwidth"
	"github.com/gocl/gocl/internal/atomicfile"
)

type bandwidthFlags struct {
	*selection
	mode, memory, access  *string
	start, end, increment bandwidth.Size
	json                  bool
	plot                  string
}

// A bandwidthReport is the output of --json.
type bandwidthReport struct {
	Device  string             `json:"device"`
	Memory  string             `json:"memory"`
	Access  string             `json:"access"`
	Unit    string             `json:"unit"`
	Results []bandwidth.Result `json:"results"`
}

func (r bandwidthReport) title() string {
	return fmt.Sprintf("%s: %s memory, %s access", r.Device, r.Memory, r.Access)
}

func newBandwidth() *cobra.Command {
	f := new(bandwidthFlags)
	cmd := &cobra.Command{
		Use:   "bandwidth",
		Short: "Time transfers to, from and within a device",
		Long: `Time transfers from host to device, from device to host and within the device, and check the data.
Each rate is a median, in 10^9 bytes a second. A copy within the device counts each byte twice.`,
		Example: `  gocl bandwidth
  gocl bandwidth --memory=pinned --mode=range --start=1M --end=8M --increment=1M
  gocl bandwidth --mode=shmoo --plot=bandwidth.svg`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.selection = addSelection(cmd)
	f.mode = choiceFlag(cmd, "mode", "32 MiB, a range of sizes, or a sweep from 1 KiB to 64 MiB", "quick", "range", "shmoo")
	f.memory = choiceFlag(cmd, "memory", "the host's memory", "pageable", "pinned")
	f.access = choiceFlag(cmd, "access", "read and write calls, or a copy through a mapping", "direct", "mapped")
	cmd.Flags().Var(&f.start, "start", "the first size of a range, such as 4096 or 1M")
	cmd.Flags().Var(&f.end, "end", "the last size of a range")
	cmd.Flags().Var(&f.increment, "increment", "the step of a range")
	for _, name := range []string{"start", "end", "increment"} {
		cmd.Flag(name).DefValue = "0" // which help does not show
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "write JSON")
	cmd.Flags().StringVar(&f.plot, "plot", "", "also draw a chart in this `file`, such as an .svg, .png or .pdf")
	must(cmd.MarkFlagFilename("plot", bandwidth.ChartFormats...))
	return cmd
}

func (f *bandwidthFlags) sizes() ([]bandwidth.Size, error) {
	bounds := []bandwidth.Size{f.start, f.end, f.increment}
	switch {
	case *f.mode == "range" && slices.Contains(bounds, 0):
		return nil, usagef("--mode=range needs --start, --end and --increment")
	case *f.mode == "range":
		sizes, err := bandwidth.Range(f.start, f.end, f.increment)
		if err != nil {
			return nil, exitError{exitUsage, err}
		}
		return sizes, nil
	case slices.Max(bounds) > 0:
		return nil, usagef("--start, --end and --increment need --mode=range")
	case *f.mode == "shmoo":
		return bandwidth.Shmoo(), nil
	}
	return []bandwidth.Size{32 * bandwidth.MiB}, nil
}

// chartFormat returns the format of --plot. It is asked first, so that no measurement is wasted.
func (f *bandwidthFlags) chartFormat() (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(f.plot), "."))
	if f.plot != "" && !slices.Contains(bandwidth.ChartFormats, format) {
		return "", usagef("--plot=%s: choose an extension from %s", f.plot, strings.Join(bandwidth.ChartFormats, ", "))
	}
	_, err := os.Stat(filepath.Dir(f.plot))
	return format, err
}

func (f *bandwidthFlags) run(cmd *cobra.Command) error {
	sizes, err := f.sizes()
	if err != nil {
		return err
	}
	format, err := f.chartFormat()
	if err != nil {
		return err
	}
	c, err := f.open()
	if err != nil {
		return err
	}
	defer c.Close()
	config := bandwidth.Config{
		Sizes: sizes, Pinned: *f.memory == "pinned", Mapped: *f.access == "mapped",
		Duration: max(200*time.Millisecond/time.Duration(len(sizes)), 10*time.Millisecond),
	}
	report := bandwidthReport{Device: c.Devices()[0].String(), Memory: *f.memory, Access: *f.access, Unit: "GB/s"}
	bar := newProgress(cmd.ErrOrStderr(), "measuring", len(sizes)*len(bandwidth.Series))
	report.Results, err = bandwidth.Run(cmd.Context(), c, config, func() { _ = bar.Add(1) })
	endProgress(bar)
	switch {
	case err != nil:
	case f.json:
		err = writeJSON(cmd.OutOrStdout(), report)
	default:
		err = writeTable(cmd.OutOrStdout(), tabwriter.AlignRight, report.writeRows)
	}
	if err != nil || f.plot == "" {
		return err
	}
	return atomicfile.Write(f.plot, 0o666, func(w io.Writer) error { return bandwidth.Chart(w, format, report.title(), report.Results) })
}

func (r bandwidthReport) writeRows(w io.Writer) {
	fmt.Fprintf(w, "%s, in %s\n\n", r.title(), r.Unit)
	fmt.Fprintln(w, "SIZE\tTO DEVICE\t(DRIVER)\tTO HOST\t(DRIVER)\tON DEVICE\t")
	for _, result := range r.Results {
		fmt.Fprintf(w, "%v\t", result.Bytes)
		for _, rate := range result.Rates() {
			fmt.Fprintf(w, "%.2f\t", rate)
		}
		fmt.Fprintln(w)
	}
}
