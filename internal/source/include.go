package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Includes are written in where they stand, under whatever conditions surround them, and the driver's
// preprocessor does the rest. Conditions are never evaluated here.

type location struct {
	root int // index of the file system, or -1
	path string
}

type file struct {
	location
	text       string
	directives []directive
	guard      string // the macro of an include guard around the whole file
	once       bool   // it has #pragma once
	// within holds the conditional branches around the latest place where the file was written in.
	within  []int
	written bool
}

var guardTest = regexp.MustCompile(`^(?:ifndef (\w+)|if ! *defined[ (]*(\w+)[ )]*)$`)

func newFile(loc location, r io.Reader) (*file, error) {
	text, err := decode(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", loc.path, err)
	}
	f := &file{location: loc, text: text, directives: scan(text)}
	f.once = slices.ContainsFunc(f.directives, isOnce)
	f.guard = findGuard(f.directives)
	return f, nil
}

func isOnce(d directive) bool { return d.name == "pragma" && d.rest == "once" }

// ReadsFile reports whether the directive of that name does.
func ReadsFile(directive string) bool {
	return slices.Contains([]string{"include", "include_next", "import", "embed"}, directive)
}

func findGuard(list []directive) string {
	if len(list) < 3 || list[0].code {
		return ""
	}
	m := guardTest.FindStringSubmatch(list[0].name + " " + list[0].rest)
	if m == nil || list[1].name != "define" || list[1].rest[:wordLength(list[1].rest)] != m[1]+m[2] {
		return ""
	}
	depth := 0
	for i, d := range list {
		switch {
		case strings.HasPrefix(d.name, "if"):
			depth++
		case strings.HasPrefix(d.name, "el") && depth == 1:
			return ""
		case d.name == "endif":
			if depth--; depth == 0 && i < len(list)-1 {
				return ""
			}
		}
	}
	return m[1] + m[2]
}

type expansion struct {
	roots     []fs.FS
	files     map[location]*file
	out       strings.Builder
	at        int // number of the line being written
	spans     []span
	open      bool
	branches  []int // the conditional branches around the current place
	nextID    int
	undefined map[string]bool
}

func (x *expansion) write(s string) {
	x.out.WriteString(s)
	x.at += countLines(s)
}

var cString = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "?", `\?`)

// mark says where the next line comes from.
func (x *expansion) mark(name string, line int) {
	x.write(fmt.Sprintf("#line %d \"%s\"\n", line, cString.Replace(name)))
	x.spans = append(x.spans, span{x.at, name, line})
}

func (x *expansion) read(loc location) (*file, error) {
	if f, ok := x.files[loc]; ok {
		return f, nil
	}
	r, err := x.roots[loc.root].Open(loc.path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	f, err := newFile(loc, r)
	if err == nil {
		x.files[loc] = f
	}
	return f, err
}

var includeName = regexp.MustCompile(`^(?:"([^"]+)"|<([^>]+)>)$`)

// find returns the file that an #include names, or nil if it is for the driver to find.
func (x *expansion) find(from *file, rest string) (*file, error) {
	m := includeName.FindStringSubmatch(rest)
	if m == nil {
		return nil, nil
	}
	name := strings.ReplaceAll(m[1]+m[2], `\`, "/")
	var places []location
	if m[1] != "" && from.root >= 0 && !path.IsAbs(name) {
		places = append(places, location{from.root, path.Join(path.Dir(from.path), name)})
	}
	for i := range x.roots {
		places = append(places, location{i, path.Clean(name)})
	}
	for _, loc := range places {
		if !fs.ValidPath(loc.path) {
			continue
		}
		if f, err := x.read(loc); !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
	}
	return nil, nil
}

func (x *expansion) expand(f *file, depth int) error {
	f.written, f.within = true, slices.Clone(x.branches)
	if f.once {
		x.write(fmt.Sprintf("#ifndef %s\n#define %[1]s\n", f.onceMacro()))
	}
	if f.once || depth > 0 {
		x.mark(f.path, 1)
	}
	done, line, rewritten := 0, 1, f.once
	copyUpTo := func(end int) {
		x.write(f.text[done:end])
		line, done = line+countLines(f.text[done:end]), end
	}
	for i, d := range f.directives {
		if f.guard == "" || i != 0 && i != len(f.directives)-1 {
			x.track(d)
		}
		var included *file
		if d.name == "include" {
			var err error
			if included, err = x.find(f, d.rest); err != nil {
				return err
			}
		}
		switch {
		case included != nil || isOnce(d):
			copyUpTo(d.start)
			line, done = line+countLines(f.text[d.start:d.end]), d.end
			if err := x.include(included, depth+1); err != nil {
				return err
			}
			x.mark(f.path, line)
			rewritten = true
		case ReadsFile(d.name):
			x.open = true
		case rewritten && (d.name == "endif" || strings.HasPrefix(d.name, "el")):
			// A branch that is left out takes its #line directives with it.
			copyUpTo(d.end)
			x.write("\n")
			x.mark(f.path, line)
		}
	}
	copyUpTo(len(f.text))
	if f.once {
		x.write("\n\n#endif")
	}
	if x.out.Len() > MaxSize {
		return errTooLarge
	}
	return nil
}

func (f *file) onceMacro() string { return fmt.Sprintf("gocl_once_%d_%x", f.root+1, f.path) }

// track follows the conditional branches, and the macros that may lose their definition.
func (x *expansion) track(d directive) {
	if n := len(x.branches); n > 0 && (d.name == "endif" || strings.HasPrefix(d.name, "el")) {
		x.branches = x.branches[:n-1]
	}
	switch {
	case strings.HasPrefix(d.name, "if") || strings.HasPrefix(d.name, "el"):
		x.nextID++
		x.branches = append(x.branches, x.nextID)
	case d.name == "undef":
		x.undefined[d.rest] = true
	}
}

// include writes f in, unless its guard is sure to be set by now. That keeps cycles finite and shared
// headers linear.
func (x *expansion) include(f *file, depth int) error {
	if f == nil {
		return nil
	}
	guard := f.guard
	if f.once {
		guard = f.onceMacro()
	}
	switch {
	case guard != "" && f.written && !x.undefined[guard] &&
		len(f.within) <= len(x.branches) && slices.Equal(f.within, x.branches[:len(f.within)]):
		// The compiler checks the assumption, which fails if something else set an outer guard.
		x.write(fmt.Sprintf("#ifndef %s\n#error \"%s was first included inside a header that its guard left out\"\n#endif\n",
			guard, cString.Replace(f.path)))
	case depth > MaxDepth:
		// Conditions may end the recursion before this place, so the compiler has the last word.
		x.write(fmt.Sprintf("#error \"includes are nested deeper than the limit of %d at %s\"\n", MaxDepth, cString.Replace(f.path)))
	default:
		if err := x.expand(f, depth); err != nil {
			return err
		}
		x.write("\n\n") // the file may end in the middle of a line, or in a splice
	}
	return nil
}
