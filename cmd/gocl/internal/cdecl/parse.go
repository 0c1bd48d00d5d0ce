package cdecl

import (
	"cmp"
	"slices"
	"strings"
)

// A Kind is the shape of a type.
type Kind int

// The kinds.
const (
	Leaf Kind = iota // a built-in type, or one that could not be followed
	Pointer
	Array
	Struct
	Union
	Enum
)

// A Type is the shape of a declared type. Each struct, union and enumeration has one *Type.
type Type struct {
	Kind      Kind
	Tag       string // as in "struct point", or the name of a leaf
	Alias     string // the first typedef of a struct, a union or an enumeration
	Elem      *Type  // of a pointer or an array
	Unsized   bool   // an array with no length
	Fields    []Field
	Constants []string
}

// Name returns a way to write the type in C, or "" if there is none.
func (t *Type) Name() string { return cmp.Or(t.Alias, t.Tag) }

// A Field is a member of a struct or a union. An anonymous struct or union has no name.
type Field struct {
	Name string
	Type *Type
	Bits bool // a bit-field
}

// Decls holds the types that a source declares outside its functions.
type Decls struct {
	named  map[string]*Type // by typedef, and by keyword and tag
	macros map[string]*macro
}

// Lookup returns the type that a name such as "point", "struct point" or "float[4]" stands for.
func (d *Decls) Lookup(name string) *Type {
	p := parser{Decls: d, tokens: tokenize(name)}
	t, _ := p.specifiers()
	_, t = p.declarator(t)
	return t
}

type parser struct {
	*Decls
	tokens []token
	depth  int
}

func (p *parser) peek() token {
	if len(p.tokens) == 0 {
		return token{}
	}
	return p.tokens[0]
}

func (p *parser) at(texts ...string) bool { return slices.Contains(texts, p.peek().text) }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

// skip passes one token, or a group in brackets of any kind, and returns a parser of what is inside.
func (p *parser) skip() *parser {
	inner := &parser{Decls: p.Decls, depth: p.depth + 1}
	nesting := 0
	for i, t := range p.tokens {
		switch t.text {
		case "(", "[", "{":
			nesting++
		case ")", "]", "}":
			nesting--
		}
		if nesting <= 0 {
			if i > 0 && p.depth < maxDepth {
				inner.tokens = p.tokens[1:i]
			}
			p.tokens = p.tokens[i+1:]
			return inner
		}
	}
	p.tokens = nil
	return inner
}

func (p *parser) skipTo(texts ...string) {
	for len(p.tokens) > 0 && !p.at(texts...) {
		p.skip()
	}
}

var (
	qualifiers = strings.Fields(`const volatile restrict static extern inline register extension kernel
		global local constant private generic read_only write_only read_write`)
	annotations = strings.Fields("__attribute__ __attribute __declspec _Alignas _Pragma __pragma")
	numberWords = strings.Fields("signed unsigned char short int long float double")
	recordKinds = map[string]Kind{"struct": Struct, "union": Union, "enum": Enum}
)

// qualifiers passes the words that do not change a type's shape.
func (p *parser) qualifiers() {
	for {
		word := p.peek().text
		if plain, ok := strings.CutPrefix(word, "__"); ok {
			word = strings.TrimSuffix(plain, "__")
		}
		switch {
		case p.at(annotations...):
			p.skip()
			p.skip()
		case slices.Contains(qualifiers, word) && !p.at("extension"):
			p.skip()
		default:
			return
		}
	}
}

func (p *parser) unit() {
	for len(p.tokens) > 0 {
		base, isTypedef := p.specifiers()
		for more := isTypedef; more; more = p.accept(",") {
			name, t := p.declarator(base)
			if p.named[name] = t; t.Kind >= Struct && t.Alias == "" {
				t.Alias = name
			}
		}
		p.skipTo(";", "{")
		p.skip()
	}
}

// specifiers reads a declaration up to its first declarator.
func (p *parser) specifiers() (t *Type, isTypedef bool) {
	for {
		p.qualifiers()
		word := p.peek()
		kind, isRecord := recordKinds[word.text]
		switch {
		case p.accept("typedef"):
			isTypedef = true
		case isRecord:
			t = p.record(kind)
		case p.at("__typeof__", "__typeof", "typeof", "_Atomic"):
			if p.skip(); p.at("(") {
				p.skip()
				t = &Type{}
			}
		case p.at(numberWords...) || t == nil && word.isName():
			p.skip()
			t = cmp.Or(p.named[word.text], &Type{Tag: word.text})
		default:
			return cmp.Or(t, &Type{}), isTypedef
		}
	}
}

// record reads the use or the definition of a struct, a union or an enumeration.
func (p *parser) record(kind Kind) *Type {
	keyword := p.peek().text
	p.skip()
	p.qualifiers()
	t := &Type{Kind: kind}
	if p.peek().isName() {
		t.Tag = keyword + " " + p.peek().text
		t = cmp.Or(p.named[t.Tag], t)
		p.named[t.Tag] = t
		p.skip()
	}
	if kind == Enum && p.at(":") {
		p.skipTo("{", ";")
	}
	switch {
	case !p.at("{"):
	case kind == Enum:
		t.Constants = p.skip().constants()
	default:
		t.Fields = p.skip().fields()
	}
	return t
}

func (p *parser) constants() (names []string) {
	for ; p.peek().isName(); p.skip() {
		names = append(names, p.peek().text)
		p.skipTo(",")
	}
	return names
}

func (p *parser) fields() (fields []Field) {
	for ; len(p.tokens) > 0; p.skip() {
		if p.at(";", "_Static_assert") {
			p.skipTo(";")
			continue
		}
		base, _ := p.specifiers()
		for more := true; more; more = p.accept(",") {
			name, t := p.declarator(base)
			anonymous := (t.Kind == Struct || t.Kind == Union) && t.Name() == ""
			if name != "" || anonymous || p.at(":") {
				fields = append(fields, Field{name, t, p.at(":")})
			}
			p.skipTo(",", ";")
		}
	}
	return fields
}

// declarator reads a name, which may be missing, with the pointers and arrays around it.
func (p *parser) declarator(t *Type) (name string, declared *Type) {
	for p.qualifiers(); p.accept("*"); p.qualifiers() {
		t = &Type{Kind: Pointer, Elem: t}
	}
	var inner *parser
	switch {
	case p.at("("):
		inner = p.skip()
	case p.peek().isName():
		name = p.peek().text
		p.skip()
	}
	var unsized []bool
	for p.qualifiers(); p.at("[", "("); p.qualifiers() {
		if p.at("(") {
			t = &Type{} // a function
			p.skip()
		} else {
			unsized = append(unsized, len(p.skip().tokens) == 0)
		}
	}
	for _, u := range slices.Backward(unsized) {
		t = &Type{Kind: Array, Elem: t, Unsized: u}
	}
	if inner != nil {
		return inner.declarator(t)
	}
	return name, t
}
