package bindgen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cmd/gocl/internal/cdecl"
)

// Questions to the compiler are parameters of kernels that are appended to the source. The signatures
// of those kernels hold the answers, so nothing runs.

const (
	probePrefix = "gocl_ask_"
	// paramsPerProbe pointers fit the 256 bytes of arguments that every device takes.
	paramsPerProbe = 30
)

// A compiler builds variations of one source.
type compiler struct {
	c     *cl.Context
	flags []cl.BuildOption
}

// probe builds text with kernels that have the given parameters, each after a comma, and returns those
// that the compiler kept, by name.
func (cc compiler) probe(ctx context.Context, text string, params []string, shield func(string) string) (map[string]cl.Param, error) {
	found := map[string]cl.Param{}
	if len(params) == 0 {
		return found, nil
	}
	var b strings.Builder
	for i, group := range slices.Collect(slices.Chunk(params, paramsPerProbe)) {
		fmt.Fprintf(&b, "__kernel void %s%d(__global void *gocl_first\n%s) {}\n", probePrefix, i, strings.Join(group, ""))
	}
	p, err := cc.c.Build(ctx, text+"\n\n"+shield(b.String()), append(slices.Clip(cc.flags), cl.NoWarnings)...)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	kernels, err := p.Kernels()
	for _, k := range kernels {
		if strings.HasPrefix(k.Name(), probePrefix) {
			for _, param := range k.Params() {
				found[param.Name] = param
			}
		}
	}
	return found, err
}

// declarations parses the branches of text that the compiler takes.
func (cc compiler) declarations(ctx context.Context, text string) (*cdecl.Decls, error) {
	src := cdecl.Scan(text)
	marked, marks := src.Marked()
	params := make([]string, len(marks))
	for i, m := range marks {
		params[i] = fmt.Sprintf("#ifdef %s\n, __global void *%[1]s_taken\n#endif\n", m)
	}
	found, err := cc.probe(ctx, marked, params, func(code string) string { return code })
	if err != nil {
		return nil, fmt.Errorf("it does not build without its folders, as when a macro names an include: %w", err)
	}
	taken := map[string]bool{}
	for _, m := range marks {
		_, taken[m] = found[m+"_taken"]
	}
	return src.Parse(taken)
}

// A survey collects questions about types, and then holds their answers.
type survey struct {
	questions []question
	answers   map[string]cl.Param // by declaration
}

type question struct {
	declaration string // of a typedef whose name is left as %s
	space       string // for a pointer to it, unless it has an address space already
	subject     string // for an error
}

// ask returns the answer, which is empty until the survey has run.
func (s *survey) ask(q question) cl.Param {
	answer, asked := s.answers[q.declaration]
	if !asked {
		s.questions, s.answers[q.declaration] = append(s.questions, q), answer
	}
	return answer
}

// typeOf describes the type of a number in global memory.
func (s *survey) typeOf(expr, subject string) cl.Param {
	return s.ask(question{"__typeof__(" + expr + ") %s", "", subject})
}

// valueOf is typeOf for the value that is read from there. With an address space a driver reports the
// type behind our typedef, and an enumeration may have no name.
func (s *survey) valueOf(expr, subject string) cl.Param {
	return s.ask(question{"__typeof__(((void)0, " + expr + ")) %s", "__global", subject})
}

// number returns the value of a constant expression that is not negative.
func (s *survey) number(expr, subject string) int {
	return s.ask(question{"char %s[1 + (" + expr + ")]", "__global", subject}).Size - 1
}

// signed is number for an expression of either sign.
func (s *survey) signed(expr, subject string) int {
	folded := s.number(fmt.Sprintf("(%s) < 0 ? -2L * (%[1]s) - 1 : 2L * (%[1]s)", expr), subject)
	return folded>>1 ^ -(folded & 1)
}

// run answers the questions, or names the first one that the compiler refuses.
func (s *survey) run(ctx context.Context, cc compiler, text string, decls *cdecl.Decls) error {
	name := func(i int) string { return fmt.Sprint("gocl_answer_", i) }
	first := func(n int) (map[string]cl.Param, error) {
		var typedefs strings.Builder
		params := make([]string, n)
		for i, q := range s.questions[:n] {
			fmt.Fprintf(&typedefs, "typedef "+q.declaration+";\n", name(i)+"_t")
			params[i] = fmt.Sprintf(", %s %s_t *%[2]s\n", q.space, name(i))
		}
		return cc.probe(ctx, text, params, func(code string) string { return decls.Shield(typedefs.String() + code) })
	}
	found, err := first(len(s.questions))
	if _, refused := errors.AsType[*cl.BuildError](err); refused {
		i := sort.Search(len(s.questions)-1, func(i int) bool {
			_, failure := first(i + 1)
			if failure != nil {
				err = failure
			}
			return failure != nil
		})
		return fmt.Errorf("%s: the device's compiler cannot confirm it: %w", s.questions[i].subject, err)
	}
	for i, q := range s.questions {
		s.answers[q.declaration] = found[name(i)]
	}
	return err
}
