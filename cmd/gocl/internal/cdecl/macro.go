package cdecl

import (
	"fmt"
	"slices"
)

const (
	// maxSteps is the limit on the work of expanding macros, in tokens.
	maxSteps = 1 << 24
	// maxDepth is the limit on nested macro calls and on nested declarations.
	maxDepth = 256
)

type macro struct {
	function, variadic bool
	params             []string
	body               []token
}

// newMacro reads what follows the name in a #define.
func newMacro(rest []token) *macro {
	end := slices.IndexFunc(rest, func(t token) bool { return t.text == ")" })
	if end < 0 || rest[0].text != "(" || rest[0].spaced {
		return &macro{body: rest}
	}
	m := &macro{function: true, body: rest[end+1:]}
	for i, t := range rest[:end] {
		switch {
		case t.isName():
			m.params = append(m.params, t.text)
		case t.text == "...":
			if m.variadic = true; !rest[i-1].isName() {
				m.params = append(m.params, "__VA_ARGS__")
			}
		}
	}
	return m
}

// A hideSet lists the macros that may not expand a token again.
type hideSet struct {
	name   string
	parent *hideSet
}

type expander struct {
	macros map[string]*macro
	steps  int
	err    error
}

func (x *expander) spend(steps, depth int) bool {
	if x.steps += steps; x.steps > maxSteps || depth > maxDepth {
		x.err = fmt.Errorf("macros expand past the limit of %d steps or %d nested calls", maxSteps, maxDepth)
	}
	return x.err == nil
}

func (x *expander) hides(t token) bool {
	for h := t.hidden; h != nil; h = h.parent {
		if x.steps++; h.name == t.text {
			return true
		}
	}
	return false
}

func (x *expander) expand(tokens []token, depth int) (out []token) {
	stack := slices.Clone(tokens) // the next token is the last
	slices.Reverse(stack)
	for len(stack) > 0 && x.spend(0, depth) {
		t := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		m := x.macros[t.text]
		if m == nil || x.hides(t) || m.function && (len(stack) == 0 || stack[len(stack)-1].text != "(") {
			out = append(out, t)
			continue
		}
		var args [][]token
		hidden := t.hidden
		if m.function {
			var last token
			args, last, stack = m.arguments(stack[:len(stack)-1])
			hidden = last.hidden // a call that ends outside a macro has left that macro
		}
		body := x.substitute(m, args, &hideSet{t.text, hidden}, depth)
		slices.Reverse(body)
		stack = append(stack, body...)
	}
	return out
}

// arguments takes a call's arguments, and its closing parenthesis, off the stack.
func (m *macro) arguments(stack []token) (args [][]token, last token, rest []token) {
	args = [][]token{nil}
	for nesting := 0; len(stack) > 0; {
		last, stack = stack[len(stack)-1], stack[:len(stack)-1]
		switch {
		case last.text == ")" && nesting == 0:
			return args, last, stack
		case last.text == "," && nesting == 0 && (!m.variadic || len(args) < len(m.params)):
			args = append(args, nil)
			continue
		case last.text == "(":
			nesting++
		case last.text == ")":
			nesting--
		}
		args[len(args)-1] = append(args[len(args)-1], last)
	}
	return args, last, nil
}

func (x *expander) substitute(m *macro, args [][]token, hidden *hideSet, depth int) (out []token) {
	is := func(i int, text string) bool { return 0 <= i && i < len(m.body) && m.body[i].text == text }
	operand := 0 // where the left side of a ## starts in out
	for i, t := range m.body {
		param := slices.Index(m.params, t.text)
		piece := []token{{text: t.text}}
		switch {
		case t.text == "##" || t.text == "#" && m.function:
			continue
		case param < 0:
		case is(i-1, "#"):
			piece[0].text = `""` // no declaration depends on a string's content
		case param >= len(args):
			piece = nil
		case is(i-1, "##") || is(i+1, "##"):
			piece = args[param]
		default:
			x.steps += len(args[param])
			piece = x.expand(args[param], depth+1)
		}
		if !x.spend(len(piece)+1, depth) {
			return nil
		}
		switch last := len(out) - 1; {
		case !is(i-1, "##"):
			operand = len(out)
		case last < operand:
		case out[last].text == "," && m.variadic: // GNU's ", ## __VA_ARGS__"
			if len(piece) == 0 {
				out = out[:last]
			}
		case len(piece) > 0:
			out[last], piece = token{text: out[last].text + piece[0].text}, piece[1:]
			x.steps += len(out[last].text)
		}
		out = append(out, piece...)
	}
	for i, t := range out {
		if out[i].hidden = hidden; x.macros[t.text] != nil && x.hides(t) {
			out[i].hidden = &hideSet{t.text, hidden}
		}
	}
	return out
}
