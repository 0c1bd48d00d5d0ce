package bindgen

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func generate(t *testing.T, c *cl.Context, source string, config Config) (string, error) {
	t.Helper()
	t.Setenv("GOCL_CACHE", "off")
	var opts []cl.BuildOption
	for _, flag := range config.Flags {
		opts = append(opts, flag)
	}
	p, err := c.Build(t.Context(), source, opts...)
	testenv.Check(t, err)
	defer p.Close()
	config.File, config.Package = "test.cl", "p"
	code, err := Generate(t.Context(), p, config)
	return string(code), err
}

// A model is a C type, laid out by the rules of the specification.
type model struct {
	name, text  string
	size, align int
	offsets     []int64
}

var randomStructs = rapid.Custom(func(t *rapid.T) (structs []model) {
	var pool []model
	for i, scalar := range []string{"char", "uchar", "short", "ushort", "int", "float", "long", "ulong"} {
		for j, lanes := range []string{"", "2", "3", "4", "8", "16"} {
			size := 1 << (i / 2) * []int{1, 2, 4, 4, 8, 16}[j]
			pool = append(pool, model{name: scalar + lanes, size: size, align: size})
		}
	}
	for i := range 12 {
		s := model{name: fmt.Sprint("S", i), align: 1}
		for j := range rapid.IntRange(2, 7).Draw(t, "fields") {
			from := pool
			if i > 0 && rapid.IntRange(0, 3).Draw(t, "nested") == 0 {
				from = structs
			}
			f, dims := rapid.SampledFrom(from).Draw(t, "type"), ""
			for _, n := range rapid.SliceOfN(rapid.IntRange(1, 3), 0, 2).Draw(t, "lengths") {
				dims, f.size = dims+fmt.Sprintf("[%d]", n), f.size*n
			}
			offset := (s.size + f.align - 1) / f.align * f.align
			s.text += fmt.Sprintf("%s f%d%s; ", f.name, j, dims)
			s.offsets, s.size, s.align = append(s.offsets, int64(offset)), offset+f.size, max(s.align, f.align)
		}
		s.size = (s.size + s.align - 1) / s.align * s.align
		structs = append(structs, s)
	}
	return structs
})

// goStructs type-checks the structs of generated code, with stand-ins for what they import.
func goStructs(t *testing.T, code string) *types.Scope {
	t.Helper()
	text := "package p; type HostLayout struct{}; type (Vec2[T any] [2]T; Vec3[T any] [4]T; Vec4[T any] [4]T; Vec8[T any] [8]T; Vec16[T any] [16]T)\n" +
		strings.Join(regexp.MustCompile(`(?ms)^type S\d+ struct.*?^}`).FindAllString(code, -1), "\n")
	files := token.NewFileSet()
	file := testenv.Must(parser.ParseFile(files, "", strings.NewReplacer("cl.", "", "structs.", "").Replace(text), 0))
	return testenv.Must(new(types.Config).Check("p", files, []*ast.File{file}, nil)).Scope()
}

// Compiles are slow, so one seed gives many structs, and there is no shrinking.
func TestRandomStructsHaveTheDevicesLayout(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		structs, source := randomStructs.Example(1), ""
		for _, s := range structs {
			source += fmt.Sprintf("typedef struct { %s} %s;\nkernel void use_%[2]s(global %[2]s *s) {}\n", s.text, s.name)
		}
		code, err := generate(t, c, source, Config{})
		testenv.Check(t, err)
		scope, sizes := goStructs(t, code), types.SizesFor("gc", "amd64")
		for _, s := range structs {
			got, _ := scope.Lookup(s.name).Type().Underlying().(*types.Struct)
			fields := slices.Collect(got.Fields())
			var offsets []int64
			for i, offset := range sizes.Offsetsof(fields) {
				if fields[i].Name() != "_" {
					offsets = append(offsets, offset)
				}
			}
			if !slices.Equal(offsets, s.offsets) || sizes.Sizeof(got) != int64(s.size) {
				t.Errorf("%v has %d bytes and offsets %v, want %d and %v for %s", got, sizes.Sizeof(got), offsets, s.size, s.offsets, s.text)
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		for fields, want := range map[string]string{
			"int n; union { int i; float f; };":      "field i: Go has no unions",
			"char c; int n __attribute__((packed));": "field n: it is packed at offset 1 of 5 bytes, where Go cannot put int32",
			"struct { union { int i; } z[2]; } in;":  "field in: field z: Go has no unions",
			"OTHER o;":                               "field o: its type is not a number",
			"int n; int GONE;":                       "field GONE: the device's compiler cannot confirm it",
			"int n EXTRA; int m;":                    "field m: the bytes from 4 to 8 belong to no field",
		} {
			// The scan cannot see macros that go to the compiler as flags.
			source := "typedef struct { int a; } other; struct s { " + fields + " }; kernel void k(global struct s *p) {}"
			_, err := generate(t, c, source, Config{Flags: []cl.CompilerFlag{"-DOTHER=other -DEXTRA=,extra -DGONE="}})
			testenv.Fails(t, err, "kernel k: parameter p: "+want)
		}
		_, err := generate(t, c, "struct s { int n; };", Config{})
		testenv.Fails(t, err, "no kernels")
	})
}

func TestDozensOfParametersAndBranches(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		var fields, params string
		for i := range 70 {
			fields += fmt.Sprintf("#if %d %% 10 == 9\nint f%[1]d;\n#endif\n", i)
			params += fmt.Sprintf(", int p%d", i)
		}
		code, err := generate(t, c, "struct s {\n"+fields+"}; kernel void k(struct s s"+params+") {}", Config{})
		testenv.Check(t, err)
		testenv.Equal(t, regexp.MustCompile(`\bF\d+`).FindAllString(code, -1), strings.Fields("F9 F19 F29 F39 F49 F59 F69"))
		contains(t, code, "s S, p0 int32, p1 int32", "p69 int32) error")
	})
}

func TestPipesAndAtomics(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		code, err := generate(t, c, "typedef struct { atomic_uint n; } tally; kernel void k(read_only pipe float2 in, global tally *t) {}",
			Config{Flags: []cl.CompilerFlag{"-cl-std=CL2.0"}})
		testenv.Check(t, err)
		contains(t, code, "in *cl.Pipe[cl.Vec2[float32]], t *cl.Buffer[Tally]", "N uint32", `cl.CompilerFlag("-cl-std=CL2.0")`)
	}, func(d *cl.Device) bool { return d.Info().PipeSupport })
}

func contains(t *testing.T, code string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(code, want) {
			t.Errorf("found no %q in\n%s", want, code)
		}
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{"add_one": "AddOne", "ADD_ONE": "AddOne", "toRGB": "ToRGB", "_2d": "X2d", "_": "X", "数": "X数", "a$b": "AB"} {
		testenv.Equal(t, []string{exported(name)}, []string{want})
	}
	rapid.Check(t, func(t *rapid.T) {
		names, seen := newScope(), map[string]bool{}
		for _, name := range rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.StringMatching(`_?(if|len|a|A|Arg|2){1,2}`))).Draw(t, "names") {
			for i, got := range []string{names.claim(exported(name), ""), names.claim(unexported(name), "Arg")} {
				if !token.IsIdentifier(got) || token.IsExported(got) != (i == 0) || isReserved(got) || seen[got] {
					t.Fatalf("%q gives %q", name, got)
				}
				seen[got] = true
			}
		}
	})
}

// Any text comes back from its literal, and gives go generate nothing to run.
func FuzzLiteral(f *testing.F) {
	for _, text := range []string{"", "`a``", "a\r\nb", "\xe9\ufeff\x00", "\n//go:generate false\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := types.Eval(token.NewFileSet(), nil, token.NoPos, literal(text))
		if err != nil || constant.StringVal(got.Value) != text || strings.Contains(literal(text), "\n//go:") {
			t.Errorf("%q became %s (%v)", text, literal(text), err)
		}
	})
}
