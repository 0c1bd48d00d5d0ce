package source

import "strings"

// A directive is a preprocessor line, without its comments and line splices.
type directive struct {
	start, end int // in the file, from the # to the end of the line
	name, rest string
	code       bool // something other than comments comes between it and the directive before
}

// scan finds the directives of a text. It knows comments, literals and line splices, and no more of C.
// A last entry with no name stands for code that follows the last directive.
func scan(text string) []directive {
	var (
		found   []directive
		current directive
		body    []byte
		inside  bool // a directive
		blank   = true
	)
	finish := func(end int) {
		if inside {
			line := strings.TrimSpace(string(body))
			n := wordLength(line)
			current.end, current.name, current.rest = end, line[:n], strings.TrimSpace(line[n:])
			found = append(found, current)
			current, body = directive{}, body[:0]
		}
		inside, blank = false, true
	}
	for i := 0; i < len(text); {
		n, space := Token(text[i:])
		switch {
		case text[i] == '\n' || text[i] == '\r':
			finish(i + n)
		case inside && text[i] == '\\' && space:
		case inside && space:
			body = append(body, ' ')
		case inside:
			body = append(body, text[i:i+n]...)
		case space:
		case blank && text[i] == '#':
			inside, current.start = true, i
		default:
			blank, current.code = false, true
		}
		i += n
	}
	finish(len(text))
	if current.code {
		found = append(found, directive{start: len(text), end: len(text), code: true})
	}
	return found
}

// Token returns the length of the line end, splice, comment, literal or other byte that s starts with.
func Token(s string) (n int, space bool) {
	switch s[0] {
	case '\n', '\r':
		return newline(s), true
	case ' ', '\t', '\f', '\v':
		return 1, true
	case '\\':
		if n := splice(s); n > 0 {
			return n, true
		}
	case '"', '\'':
		return untilLineEnd(s, s[0]), false
	case '/':
		if strings.HasPrefix(s, "//") {
			return untilLineEnd(s, 0), true
		}
		if strings.HasPrefix(s, "/*") {
			if end := strings.Index(s[2:], "*/"); end >= 0 {
				return end + 4, true
			}
			return len(s), true
		}
	}
	return 1, false
}

// untilLineEnd skips a literal that the quote closes, or a line comment if the quote is 0.
func untilLineEnd(s string, quote byte) int {
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == quote:
			return i + 1
		case s[i] == '\n' || s[i] == '\r':
			return i
		case s[i] != '\\':
		case splice(s[i:]) > 0:
			i += splice(s[i:]) - 1
		case quote != 0:
			i++
		}
	}
	return len(s)
}

func newline(s string) int {
	switch {
	case strings.HasPrefix(s, "\r\n"):
		return 2
	case s != "" && (s[0] == '\n' || s[0] == '\r'):
		return 1
	}
	return 0
}

// splice returns the length of the backslash and line end at the start of s, or 0. Compilers allow
// blanks between the two.
func splice(s string) int {
	rest := strings.TrimLeft(s[1:], " \t")
	if n := newline(rest); n > 0 {
		return len(s) - len(rest) + n
	}
	return 0
}

func wordLength(s string) int {
	return len(s) - len(strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))
}

func countLines(s string) int {
	return strings.Count(s, "\n") + strings.Count(s, "\r") - strings.Count(s, "\r\n")
}
