package cdecl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gocl/gocl/internal/source"
)

// A Source is a text with its includes written in.
type Source struct {
	text  string
	lines []line
}

// Scan splits a text into tokens.
func Scan(text string) *Source {
	text = splice.ReplaceAllString(UnixLines(text), "")
	return &Source{text, splitLines(text)}
}

func opensBranch(directive string) bool {
	return strings.HasPrefix(directive, "if") || strings.HasPrefix(directive, "el")
}

// Marked returns the text with a macro defined at the start of each conditional branch, and the names
// of those macros. The ones that a compiler has defined at the end are the branches that it took.
func (s *Source) Marked() (text string, marks []string) {
	var b strings.Builder
	done := 0
	for _, l := range s.lines {
		if name, _, _ := l.directive(); opensBranch(name) {
			marks = append(marks, mark(len(marks)))
			fmt.Fprintf(&b, "%s#define %s\n", s.text[done:l.end], marks[len(marks)-1])
			done = l.end
		}
	}
	return b.String() + s.text[done:], marks
}

func mark(branch int) string { return fmt.Sprint("gocl_branch_", branch) }

// CheckLimits fails if the macros of all branches together are past the limits. It needs no compiler, which
// could take all memory for such a text.
func (s *Source) CheckLimits() error {
	x, _, _ := s.preprocess(func(int) bool { return true }) // an #include may be in a branch that is never taken
	return x.err
}

// Parse reads the declarations in the branches whose marks are taken. What it cannot follow it leaves
// out. It fails on an #include that is still there, and past its limits on macros.
func (s *Source) Parse(taken map[string]bool) (*Decls, error) {
	x, code, includeErr := s.preprocess(func(branch int) bool { return taken[mark(branch)] })
	if err := cmp.Or(includeErr, x.err); err != nil {
		return nil, err
	}
	d := &Decls{named: map[string]*Type{}, macros: x.macros}
	(&parser{Decls: d, tokens: code}).unit()
	return d, nil
}

func (s *Source) preprocess(isTaken func(branch int) bool) (x expander, code []token, includeErr error) {
	x.macros = map[string]*macro{}
	var pending []token
	var open []bool // whether each branch around this line is taken
	branch := 0
	for _, l := range s.lines {
		name, rest, isDirective := l.directive()
		if len(open) > 0 && (name == "endif" || strings.HasPrefix(name, "el")) {
			open = open[:len(open)-1]
		}
		switch {
		case opensBranch(name):
			open, branch = append(open, isTaken(branch)), branch+1
		case len(open) > 0 && !open[len(open)-1]:
		case !isDirective:
			pending = append(pending, l.tokens...)
		case source.ReadsFile(name):
			includeErr = cmp.Or(includeErr, fmt.Errorf("#%s %s is left to the driver, so it cannot be embedded: spell out a path that is relative to this file or to a folder of -I", name, join(rest)))
		case len(rest) > 0 && (name == "define" || name == "undef"):
			code, pending = append(code, x.expand(pending, 0)...), nil
			if delete(x.macros, rest[0].text); name == "define" {
				x.macros[rest[0].text] = newMacro(rest[1:])
			}
		}
	}
	code = append(code, x.expand(pending, 0)...)
	return x, code, includeErr
}

func join(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(t.text)
	}
	return b.String()
}

// Shield returns code, to be appended to the source, after an #undef of each macro that would change it.
func (d *Decls) Shield(code string) string {
	var undefs []string
	for _, t := range tokenize(code) {
		if d.macros[t.text] != nil {
			undefs = append(undefs, "#undef "+t.text+"\n")
		}
	}
	slices.Sort(undefs)
	return strings.Join(slices.Compact(undefs), "") + code
}
