package algo

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl"
)

// An Arg gives a name in an expression its meaning. See [In] and [Const].
type Arg struct {
	name   string
	number number
	value  any  // of a constant
	buffer span // of an input
}

// In makes name stand for the element of b at the index in hand.
func In[T Number](name string, b *cl.Buffer[T]) Arg {
	return Arg{name: name, number: numberOf[T](), buffer: spanOf(name, b)}
}

// Const makes name stand for a value. Unlike a number in the text, another value needs no new kernel.
func Const[T Number](name string, value T) Arg {
	return Arg{name: name, number: numberOf[T](), value: value}
}

// An expression is the user's OpenCL C. It reaches the compiler as a file of its own, so that errors
// have their place in the user's text.
type expression struct {
	text      string
	signature string // of the function gocl_user that returns it
}

const (
	expressionFile = "expression"
	maxExpression  = 1 << 16
	maxArgs        = 32
	// A compiler recurses for each operator of a chain such as ~~~x, and 2,000 can overflow its stack.
	maxTokens = 1000
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	token      = regexp.MustCompile(`[\w.]+|\S`)
	comment    = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	// Digraphs and trigraphs spell braces and directives too.
	notAnExpression = regexp.MustCompile(`[;{}#"\\\x00]|<%|%>|%:|\?\?|/\*`)
)

// newExpression checks a text that is to be a function of params, which are named values.
func newExpression(text, result string, params []Arg) (expression, error) {
	if len(text) > maxExpression || len(params) > maxArgs {
		return expression{}, fmt.Errorf("an expression may have %d bytes and %d names, not %d and %d", maxExpression, maxArgs, len(text), len(params))
	}
	var list []string
	for i, p := range params {
		if !identifier.MatchString(p.name) {
			return expression{}, fmt.Errorf("%q is not a name in OpenCL C", p.name)
		}
		if slices.ContainsFunc(params[:i], func(other Arg) bool { return other.name == p.name }) {
			return expression{}, fmt.Errorf("the name %s is taken", p.name)
		}
		list = append(list, p.number.name()+" "+p.name)
	}
	return expression{text, result + " gocl_user(" + strings.Join(list, ", ") + ")"}, checkExpression(text)
}

// checkExpression refuses a text that could reach beyond the parentheses that it is put in.
func checkExpression(text string) error {
	code := text
	if strings.Contains(text, "/") {
		code = comment.ReplaceAllStringFunc(text, func(s string) string { return strings.Repeat(" ", len(s)) })
	}
	at := func(i int, problem string) error {
		line := strings.Count(text[:i], "\n") + 1
		return fmt.Errorf("%s:%d:%d: %s", expressionFile, line, i-strings.LastIndexByte(text[:i], '\n'), problem)
	}
	if found := notAnExpression.FindStringIndex(code); found != nil {
		return at(found[0], fmt.Sprintf("%q has no place in an expression", code[found[0]:found[1]]))
	}
	if tokens := token.FindAllStringIndex(code, maxTokens+1); len(tokens) > maxTokens {
		return at(tokens[maxTokens][0], fmt.Sprintf("an expression may have %d names, numbers and signs", maxTokens))
	}
	var open []int
	for i, c := range []byte(code) {
		switch {
		case c == '(':
			open = append(open, i)
		case c == ')' && len(open) == 0:
			return at(i, "this parenthesis was not opened")
		case c == ')':
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return at(open[0], "this parenthesis is not closed")
	}
	if strings.TrimSpace(code) == "" {
		return errors.New("the expression is empty")
	}
	return nil
}

func (e expression) function() string {
	if e.signature == "" {
		return ""
	}
	return fmt.Sprintf("static inline %s { return (\n#include %q\n); }\n", e.signature, expressionFile)
}

// Open makes the expression a file system of one file.
func (e expression) Open(name string) (fs.File, error) {
	if name != expressionFile {
		return nil, fs.ErrNotExist
	}
	return textFile{strings.NewReader(e.text)}, nil
}

type textFile struct{ *strings.Reader }

func (textFile) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (textFile) Close() error               { return nil }

// An expressionError is a build's failure, told in terms of the user's text.
type expressionError struct {
	message string
	cause   error
}

func (e *expressionError) Error() string { return e.message }
func (e *expressionError) Unwrap() error { return e.cause }

func (e expression) explain(err error) error {
	failure, ok := errors.AsType[*cl.BuildError](err)
	if !ok || e.signature == "" || len(failure.Logs) == 0 {
		return err
	}
	for _, d := range failure.Logs[0].Diagnostics {
		switch {
		case d.Severity != "error":
		case d.File == expressionFile:
			return &expressionError{fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message), err}
		default: // the text ends too soon, has the wrong type, or has a keyword for a name
			return &expressionError{fmt.Sprintf("expression %q, as %s: %s", e.text, strings.Replace(e.signature, "gocl_user", "f", 1), d.Message), err}
		}
	}
	return err
}

// each returns the body of a macro that applies F to the number and the type of each argument.
func each(args []Arg) string {
	var b strings.Builder
	for i, a := range args {
		fmt.Fprintf(&b, "F(%d, %s) ", i, a.number.name())
	}
	return b.String()
}

func constantValues(constants []Arg) (values []any) {
	for _, c := range constants {
		values = append(values, c.value)
	}
	return values
}

func usesDoubles(args []Arg) bool {
	return slices.ContainsFunc(args, func(a Arg) bool { return a.number.isDouble() })
}

// index is the name of the element's index.
var index = Arg{name: "i", number: number{size: 4, signed: true}}
