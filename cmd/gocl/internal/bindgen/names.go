package bindgen

import (
	"go/token"
	"go/types"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// exported turns add_one, addOne and ADD_ONE into AddOne.
func exported(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if name == strings.ToUpper(name) {
			word = strings.ToLower(word)
		}
		b.WriteString(mapFirst(word, unicode.ToUpper))
	}
	if !token.IsExported(b.String()) { // it starts with a digit, or with a letter that has no capital
		return "X" + b.String()
	}
	return b.String()
}

// unexported turns those into addOne.
func unexported(name string) string {
	if name = mapFirst(exported(name), unicode.ToLower); token.IsExported(name) {
		return "x" + name
	}
	return name
}

func mapFirst(s string, to func(rune) rune) string {
	r, n := utf8.DecodeRuneInString(s)
	return string(to(r)) + s[n:]
}

// A scope hands out Go identifiers, each once.
type scope map[string]bool

func newScope(taken ...string) scope {
	s := scope{}
	for _, name := range taken {
		s[name] = true
	}
	return s
}

func isReserved(name string) bool { return token.IsKeyword(name) || types.Universe.Lookup(name) != nil }

// claim returns name if that is free, and else name with the suffix, and a number if need be.
func (s scope) claim(name, suffix string) string {
	free := name
	for n := 1; s[free] || isReserved(free); n++ {
		if free = name + suffix; n > 1 {
			free += strconv.Itoa(n)
		}
	}
	s[free] = true
	return free
}
