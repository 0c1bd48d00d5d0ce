package source

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/gocl/gocl/internal/quirks"
)

// A Diagnostic is one message of a compiler.
type Diagnostic struct {
	File         string
	Line, Column int
	Severity     string // "error", "warning" or "note"
	Message      string
}

// Clang puts the severity after the position, and PoCL before it.
var logLine = regexp.MustCompile(`^(?:(error|warning|note): )?(.+?):(\d+):(\d+)(?: <Spelling=.*?>+)?: (?:(?:fatal )?(error|warning|note): )?(.*)$`)

// Diagnostics finds the messages in a build log, and places them in the user's files.
func (u *Unit) Diagnostics(log string) []Diagnostic {
	var list []Diagnostic
	seen := map[Diagnostic]bool{}
	for text := range strings.Lines(log) {
		m := logLine.FindStringSubmatch(strings.TrimSpace(text))
		if m == nil || m[1]+m[5] == "" {
			continue
		}
		d := Diagnostic{File: m[2], Severity: m[1], Message: m[6]}
		if d.Severity == "" {
			d.Severity = m[5]
		}
		d.Line, _ = strconv.Atoi(m[3])
		d.Column, _ = strconv.Atoi(m[4])
		if quirks.IsSourceName(d.File) && !slices.ContainsFunc(u.spans, func(s span) bool { return s.file == d.File }) {
			d.File, d.Line = u.locate(d.Line)
		}
		if !seen[d] || d.Severity == "note" { // PoCL says things twice
			seen[d], list = true, append(list, d)
		}
	}
	return list
}

// locate returns the origin of a line of the unit's text.
func (u *Unit) locate(at int) (file string, line int) {
	i := sort.Search(len(u.spans), func(i int) bool { return u.spans[i].at > at })
	if i == 0 {
		return u.name, at
	}
	s := u.spans[i-1]
	return s.file, s.line + at - s.at
}
