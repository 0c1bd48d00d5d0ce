package cdecl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gocl/gocl/internal/testenv"
)

// outline writes a type as "{a b[] c*}".
func outline(t *Type) string {
	switch t.Kind {
	case Pointer:
		return "*"
	case Array:
		return "[]" + outline(t.Elem)
	case Enum:
		return "<" + strings.Join(t.Constants, " ") + ">"
	case Leaf:
		return ""
	case Struct, Union:
	}
	var fields []string
	for _, f := range t.Fields {
		fields = append(fields, f.Name+outline(f.Type)+map[bool]string{true: ":"}[f.Bits])
	}
	return "{" + strings.Join(fields, " ") + "}"
}

// declarations each give the type T. Every second branch is taken.
var declarations = map[string]string{
	"typedef struct { unsigned long int a, *b, c[2][N + 1]; } T;":                                     "{a b* c[][]}",
	"struct s; typedef struct s T, *P; struct s { P next; float (*rows)[4]; global int *(all[3]); };": "{next* rows* all[]*}",
	"typedef int row[3]; struct __attribute__((packed)) s { const row r[2]; } typedef T;":             "{r[][]}",
	"typedef struct { int a : 3, : 2; union { int i; }; struct named { int n; };; } T;":               "{a: : {i}}",
	"typedef enum e : uchar { A = (1, 2), B __attribute__((unused)), C, } T;":                         "<A B C>",
	"typedef struct { __typeof__(1) a; _Alignas(8) volatile __global int b __attribute__((x)); } T;":  "{a b}",
	"typedef struct { int a; } T; void f() { typedef struct { int b; } T; } constant int x[] = {1};":  "{a}",
	"kernel void k(global int *a) { '}'; \"}\\\"\"; } /* { */ // {\ntypedef struct { int é$; } T;":    "{é$}",
	"typedef struct { in\\\r\nt a; // \\\n int hidden;\r int b; } T;":                                 "{a b}",

	"typedef struct {\n#if X\nint a;\n#elif Y\nint b;\n #if Z\n int c;\n #else\n int d;\n #endif\n#else\ndon't\n#endif\n} T;": "{b d}",
	"#if 0\n#include <absent.h>\n#define a b\n#endif\ntypedef struct { int a; } T;":                                           "{a}",
	"#define a b\ntypedef struct { int a;\n#undef a\nint a; } T;":                                                             "{b a}",
	"#define a a\n#define f(x) x\n#define g (h)\ntypedef struct { int f(f(a)), f, g; } T;":                                    "{a f h}",
	"#define C2(a, b) a##b\n#define C(a, b) C2(a, b)\n#define N 4\ntypedef struct { int C(v, N), C2(v, N), C2(, e); } T;":     "{v4 vN e}",
	"#define S(n, ...) typedef struct { int x, ## __VA_ARGS__; } n;\nS(U) S(T, y,\n z)":                                       "{x y z}",
	"#define S(rest...) int rest;\n#define ALIAS S\ntypedef struct { ALIAS(a, b) } T;":                                        "{a b}",
	"#define P(x) _Pragma(#x)\nP(pack(1)) typedef struct { int a; } T;":                                                       "{a}",
	"#define CAT(a, b) a##b\n#define CALL(x) CAT(F_, x)\n#define F_1(n) int CAT(n, 1);\ntypedef struct { CALL(1)(a) } T;":     "{a1}",
}

func parse(text string) (*Decls, error) {
	src := Scan(text)
	_, marks := src.Marked()
	taken := map[string]bool{}
	for i, m := range marks {
		taken[m] = i%2 == 1
	}
	return src.Parse(taken)
}

func TestDeclarations(t *testing.T) {
	for text, want := range declarations {
		if got := outline(testenv.Must(parse(text)).Lookup("T")); got != want {
			t.Errorf("got %s, want %s, from\n%s", got, want, text)
		}
	}
}

func TestMarksFollowTheirDirectives(t *testing.T) {
	text, _ := Scan("#if A /* one\ntwo */ && \\\nB\n// #if\n # else\n#endif").Marked()
	if want := "#if A /* one\ntwo */ && B\n#define gocl_branch_0\n// #if\n # else\n#define gocl_branch_1\n#endif"; text != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestRefusals(t *testing.T) {
	testenv.Fails(t, testenv.Err(parse("#include <far/away.h>")), "#include <far/away.h> is left to the driver")
	bomb := "#define M0 x\n"
	for i := range 60 {
		bomb += fmt.Sprintf("#define M%d M%d M%[2]d\n", i+1, i)
	}
	testenv.Fails(t, testenv.Err(parse(bomb+"M60")), "past the limit")
	testenv.Fails(t, testenv.Err(parse("#define F(x) x\n"+strings.Repeat("F(", 1000)+strings.Repeat(")", 1000))), "past the limit")
}

// Any text is read without a panic or a hang, and marking it adds its marks and nothing else.
func FuzzParse(f *testing.F) {
	for text := range declarations {
		f.Add(text)
	}
	f.Add("typedef " + strings.Repeat("struct {", 2000))
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := parse(text); err == nil && d.Lookup(text) == nil {
			t.Error("Lookup gave nil")
		}
		src := Scan(text)
		marked, marks := src.Marked()
		for _, m := range marks {
			marked = strings.Replace(marked, "#define "+m+"\n", "", 1)
		}
		if marked != src.text && !strings.Contains(src.text, "gocl_branch_") {
			t.Errorf("marking changed the text to %q", marked)
		}
	})
}
