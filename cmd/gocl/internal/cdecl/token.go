// Package cdecl finds the names in the type declarations of an OpenCL C source: typedefs, fields and
// enumeration constants. It evaluates nothing. Which conditional branches count, and every size, offset
// and value, are for the device's compiler to say.
package cdecl

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gocl/gocl/internal/source"
)

// A token is a word, a literal, "##", "..." or any other single byte.
type token struct {
	text   string
	spaced bool     // white space comes before it
	hidden *hideSet // the macros that it came out of
}

func (t token) isName() bool {
	r, _ := utf8.DecodeRuneInString(t.text)
	return t.text != "" && isWordRune(r) && !unicode.IsDigit(r)
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// A line is a logical line of the source.
type line struct {
	tokens []token
	end    int // offset past its line break
}

// directive returns the name and the operands of a preprocessor line.
func (l line) directive() (name string, rest []token, ok bool) {
	switch {
	case l.tokens[0].text != "#":
		return "", nil, false
	case len(l.tokens) == 1:
		return "", nil, true
	}
	return l.tokens[1].text, l.tokens[2:], true
}

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	splice     = regexp.MustCompile(`\\[ \t]*\n`)
)

// UnixLines turns every kind of line break into LF.
func UnixLines(text string) string { return lineBreaks.Replace(text) }

// splitLines returns the lines that have tokens. The text has no splices, and its line breaks are LF.
func splitLines(text string) []line {
	var lines []line
	var tokens []token
	spaced := false
	for i := 0; i < len(text); {
		n, blank := nextToken(text[i:])
		if !blank {
			tokens = append(tokens, token{text: text[i : i+n], spaced: spaced})
		}
		if len(tokens) > 0 && (text[i] == '\n' || i+n == len(text)) {
			lines, tokens = append(lines, line{tokens, i + n}), nil
		}
		i, spaced = i+n, blank
	}
	return lines
}

// nextToken returns the length of the token, comment or white space that s starts with.
func nextToken(s string) (n int, blank bool) {
	switch first, width := utf8.DecodeRuneInString(s); {
	case unicode.IsSpace(first):
		return width, true
	case strings.HasPrefix(s, "##"):
		return 2, false
	case strings.HasPrefix(s, "..."):
		return 3, false
	case isWordRune(first):
		return len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool { return isWordRune(r) && !unicode.IsSpace(r) })), false
	}
	return source.Token(s)
}

func tokenize(text string) []token {
	var tokens []token
	for _, l := range splitLines(text) {
		tokens = append(tokens, l.tokens...)
	}
	return tokens
}
