package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"text/tabwriter"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func writeJSON(w io.Writer, v any) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

// writeTable aligns the tab-separated columns of what rows writes. The flags are those of tabwriter.
func writeTable(w io.Writer, flags uint, rows func(w io.Writer)) error {
	var aligned bytes.Buffer
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', flags)
	rows(table)
	_ = table.Flush() // to memory
	var out bytes.Buffer
	for line := range bytes.Lines(aligned.Bytes()) {
		fmt.Fprintf(&out, "%s\n", bytes.TrimRight(line, " \n"))
	}
	_, err := out.WriteTo(w)
	return err
}

// newProgress returns a bar that shows only on a terminal, and goes when it is cleared.
// A negative total gives a spinner.
func newProgress(w io.Writer, description string, total int) *progressbar.ProgressBar {
	f, isFile := w.(*os.File)
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w), progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(f.Fd()))),
		progressbar.OptionSetDescription(description), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetPredictTime(false), progressbar.OptionClearOnFinish())
}

// endProgress removes a bar, finished or not.
func endProgress(bar *progressbar.ProgressBar) { _ = bar.Finish() }

// roughSize returns a number of bytes to three digits.
func roughSize(n int) string {
	size, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	if size >= 100 {
		return fmt.Sprintf("%.0f %s", size, units[0])
	}
	return strconv.FormatFloat(size, 'g', 3, 64) + " " + units[0]
}
