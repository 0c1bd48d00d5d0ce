package cl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/source"
)

// A Diagnostic is a compiler's message about a place in the user's source.
type Diagnostic struct {
	File         string
	Line, Column int
	Severity     string // "error", "warning" or "note"
	Message      string
}

// String returns the form that editors read: "file:line:column: severity: message".
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s", d.File, d.Line, d.Column, d.Severity, d.Message)
}

// A BuildLog is the outcome of a build on one device.
type BuildLog struct {
	Device      *Device
	Succeeded   bool
	Text        string // as the driver wrote it
	Diagnostics []Diagnostic
}

func newBuildLog(d *Device, succeeded bool, text string, unit *source.Unit) BuildLog {
	log := BuildLog{Device: d, Succeeded: succeeded, Text: strings.TrimSpace(text)}
	for _, found := range unit.Diagnostics(text) {
		log.Diagnostics = append(log.Diagnostics, Diagnostic(found))
	}
	return log
}

// A BuildError is a failure to compile or link. It prints as one line, with the first error and its
// place, and with the whole log of each device under the verb %+v.
type BuildError struct {
	Logs []BuildLog
	op   string
	code error
}

func (e *BuildError) Error() string { return "cl: " + e.op + ": " + e.summary() }

func (e *BuildError) summary() string {
	const longest = 400
	i := slices.IndexFunc(e.Logs, func(l BuildLog) bool { return !l.Succeeded && l.Text != "" })
	if i < 0 {
		return fmt.Sprint(e.code)
	}
	errs := slices.DeleteFunc(slices.Clone(e.Logs[i].Diagnostics), func(d Diagnostic) bool { return d.Severity != "error" })
	if len(errs) == 0 { // a linker's message, or a complaint about the options
		var words []string
		for line := range strings.Lines(e.Logs[i].Text) {
			if !quirks.IsChatter(line) {
				words = append(words, strings.Fields(line)...)
			}
		}
		return fmt.Sprintf("%.*s: %v", longest, strings.Join(words, " "), e.code)
	}
	text := fmt.Sprintf("%s:%d:%d: %s", errs[0].File, errs[0].Line, errs[0].Column, errs[0].Message)
	if strings.HasSuffix(text, "file not found") {
		text += " among the files of BuildFS and Include"
	}
	if len(errs) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(errs)-1)
	}
	return text
}

// Unwrap returns the driver's code.
func (e *BuildError) Unwrap() error { return e.code }

// Format adds the logs for %+v.
func (e *BuildError) Format(f fmt.State, verb rune) {
	if verb != 'v' || !f.Flag('+') {
		fmt.Fprintf(f, fmt.FormatString(f, verb), e.Error())
		return
	}
	fmt.Fprint(f, e.Error())
	for _, log := range e.Logs {
		fmt.Fprintf(f, "\n--- %v\n%s", log.Device, log.Text)
	}
}
