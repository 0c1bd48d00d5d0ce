// Package source turns users' OpenCL C files into the one text that a driver is given, and maps the
// driver's messages back to those files.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxDepth is the limit on nested includes.
	MaxDepth = 64
	// MaxSize is the limit on a source with all its includes, in bytes.
	MaxSize = 64 << 20
)

var errTooLarge = fmt.Errorf("the source with its includes is larger than the limit of %d MiB", MaxSize>>20)

// A Define is a macro that is set before the source.
type Define struct{ Name, Value string }

// Input says what to compile.
type Input struct {
	Name    string // the file's path in FS, or a label for Text
	FS      fs.FS  // nil if Text is the source
	Text    string
	Defines []Define
	Roots   []fs.FS // searched for includes, after FS
}

// A Unit is a source with its defines and includes written in.
type Unit struct {
	Text string
	// Open reports that the result depends on more than Text: the time, or a file that the driver
	// has to find.
	Open bool

	name  string
	spans []span
}

// A span says that the line of Text numbered at, and those after it, come from a file.
type span struct {
	at   int
	file string
	line int
}

// Load reads the input and expands it. A source with no defines and nothing to include stays as it is.
// Its callers are not on the user's goroutine, so a file system's panic becomes an error.
func Load(in Input) (unit *Unit, err error) {
	defer func() {
		if p := recover(); p != nil {
			unit, err = nil, fmt.Errorf("reading %s and its includes panicked: %v", in.Name, p)
		}
	}()
	return in.load()
}

func (in Input) load() (*Unit, error) {
	x := expansion{roots: in.Roots, files: map[location]*file{}, at: 1, undefined: map[string]bool{}}
	var main *file
	var err error
	if in.FS != nil {
		x.roots = append([]fs.FS{in.FS}, in.Roots...)
		main, err = x.read(location{0, in.Name})
	} else {
		main, err = newFile(location{-1, in.Name}, strings.NewReader(in.Text))
	}
	if err != nil {
		return nil, err
	}
	for _, d := range in.Defines {
		if err := d.check(); err != nil {
			return nil, err
		}
		x.write("#define " + d.Name + " " + d.Value + "\n")
	}
	if in.FS != nil || len(in.Defines) > 0 {
		x.mark(in.Name, 1)
	}
	if err := x.expand(main, 0); err != nil {
		return nil, err
	}
	text := x.out.String()
	return &Unit{Text: text, Open: x.open || IsVolatile(text), name: in.Name, spans: x.spans}, nil
}

// Expanded returns the unit of a text that Load made earlier.
func Expanded(name, text string) *Unit {
	return &Unit{Text: text, Open: IsVolatile(text) || slices.ContainsFunc(scan(text), func(d directive) bool { return ReadsFile(d.name) }), name: name}
}

// IsVolatile reports whether text asks for the time, or about the file system.
func IsVolatile(text string) bool {
	for _, word := range []string{"__DATE__", "__TIME__", "__TIMESTAMP__", "__has_include", "__has_embed"} {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// decode reads a file's text. A byte-order mark selects its encoding, and is dropped.
func decode(r io.Reader) (string, error) {
	var b strings.Builder
	n, err := io.Copy(&b, io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	switch {
	case err != nil:
		return "", err
	case n > MaxSize:
		return "", errTooLarge
	case strings.Contains(b.String(), "\x00"):
		return "", errors.New("it has a NUL byte, so it is not text, or is UTF-16 without a byte-order mark")
	}
	return b.String(), nil
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)

// check makes sure that a define ends with its own line.
func (d Define) check() error {
	if !macroName.MatchString(d.Name) {
		return fmt.Errorf("define %q: not a macro name", d.Name)
	}
	line := "#define " + d.Name + " " + d.Value + "\n"
	if found := scan(line + "#end\n"); strings.ContainsAny(d.Value, "\n\r\x00") || len(found) != 2 || strings.HasSuffix(strings.TrimSpace(d.Value), "??/") {
		return fmt.Errorf("define %s: the value %q runs past the end of its line", d.Name, d.Value)
	}
	return nil
}
