package cl_test

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

// answer launches the kernel k of a program, which writes one int.
func answer(t *testing.T, p *cl.Program, err error) int32 {
	t.Helper()
	check(t, err)
	defer p.Close()
	b := zeros[int32](t, p.Context(), 1)
	check(t, p.Context().Queue().Launch(must(p.Kernel("k")), cl.Range(1), b))
	return cltest.Read(t, b)[0]
}

func expect(t *testing.T, want int32) func(*cl.Program, error) {
	return func(p *cl.Program, err error) {
		t.Helper()
		if got := answer(t, p, err); got != want {
			t.Errorf("the kernel gives %d, want %d", got, want)
		}
	}
}

const writesValue = "kernel void k(global int *a) { a[0] = VALUE; }"

func files(namesAndTexts ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func TestSourceReachesTheDriverWhole(t *testing.T) {
	t.Setenv("GOCL_CACHE", "off")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		collecting(t)
		const sobel = `kernel void sobel(global const uchar *in, global uchar *out, int w) {
			int i = get_global_id(0);
			int gx = in[i-w+1] + 2*in[i+1] + in[i+w+1] - in[i-w-1] - 2*in[i-1] - in[i+w-1];
			int gy = in[i+w-1] + 2*in[i+w] + in[i+w+1] - in[i-w-1] - 2*in[i-w] - in[i-w+1];
			out[i] = convert_uchar_sat(hypot((float)gx, (float)gy));
		}`
		for _, text := range []string{
			sobel, "// Ελληνικά, 日本語, \xe9 in Latin-1\r\n" + sobel, string([]byte(sobel + "} and more"))[:len(sobel)],
			strings.Repeat("// a comment of some length\n", 40_000) + sobel,
		} {
			p := closing(t, must(c.Build(t.Context(), text)))
			if got := must(query.String(query.Of(raw.GetProgramInfo, p.Raw(), raw.PROGRAM_SOURCE))); got != text || p.Source() != text {
				t.Errorf("sent %d bytes, and got %d back", len(text), len(got))
			}
		}
		fails(t, errOf(c.Build(t.Context(), sobel+"\x00")), "NUL")
	})
}

func TestCompileErrors(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		for _, opts := range [][]cl.BuildOption{nil, {cl.Define("A", 1), cl.Define("B", 2)}} {
			_, err := c.Build(t.Context(), "kernel void k(global int *a) {\n  a[0] = qqqqqq;\n  a[1] = a[1][2];\n}", opts...)
			fails(t, err, "cl: build: source:2:10: use of undeclared identifier 'qqqqqq' (and 1 more)", raw.BUILD_PROGRAM_FAILURE)
			failure, _ := errors.AsType[*cl.BuildError](err)
			if log := failure.Logs[0]; log.Succeeded || log.Device != c.Devices()[0] || !strings.Contains(log.Text, "subscript") ||
				!strings.Contains(fmt.Sprintf("%+v", err), log.Text) {
				t.Errorf("got %+v", err)
			}
		}
		p := closing(t, must(c.Build(t.Context(), "#warning careful\n"+basicKernels)))
		fails(t, errOf(p.Kernel("sub")), "get kernel sub", "add, copy, plus, set, spin, times", raw.INVALID_KERNEL_NAME)
		if kernels := must(p.Kernels()); len(kernels) != 6 || kernels[1].Name() != "copy" {
			t.Errorf("got %v", kernels)
		}
		// Some drivers keep warnings to themselves.
		if got := fmt.Sprint(p.Logs()[0].Diagnostics); strings.Contains(got, "source:1:2: warning: careful") != strings.Contains(p.Logs()[0].Text, "careful") {
			t.Errorf("got %s in %s", got, p.Logs()[0].Text)
		}
		fails(t, errOf(closing(t, must(c.Build(t.Context(), ""))).Kernel("k")), "no kernels")
	})
}

func TestBuildHasADeadline(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		release := make(chan struct{})
		defer close(release)
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clBuildProgram" {
				<-release
			}
			return call.Forward()
		})
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		within(t, "Build", func() { fails(t, errOf(c.Build(ctx, basicKernels)), context.DeadlineExceeded) })
		within(t, "Close", func() { check(t, c.Close()) })
	})
}

func TestDefines(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		expect(t, 1)(c.Build(t.Context(), writesValue, cl.Define("TEXT", `"a \"b\" -w /* ' c"`), cl.Define("TWICE(x)", "(2 * (x))"),
			cl.Define("N", 1), cl.Define("N", -3), cl.Define("F", float32(0.1)), cl.Define("U", uint64(math.MaxUint64)), cl.Define("YES", true),
			cl.Define("LOW", int64(math.MinInt64)), cl.Define("INF", math.Inf(-1)), cl.MultiplyAdd, cl.Standard(1, 2),
			cl.Define("VALUE", "sizeof(TEXT) == 16 && TWICE(1-N) == 8 && F == 0.1f && sizeof(F) == 4 && U + 1 == 0 && YES && LOW < 0 && INF < 0")))
		p := must(c.Build(t.Context(), writesValue, cl.FastMath, cl.WarningsAreErrors, cl.CompilerFlag("-DVALUE=4")))
		options := must(query.String(query.Of2(raw.GetProgramBuildInfo, p.Raw(), c.Devices()[0].Raw(), raw.PROGRAM_BUILD_OPTIONS)))
		if expect(t, 4)(p, nil); !strings.HasPrefix(options, "-cl-fast-relaxed-math -Werror") {
			t.Errorf("the driver got %q", options)
		}
		for _, bad := range []cl.BuildOption{
			cl.Define("A B", 1), cl.Define("A", "1\n#error"), cl.Define("A", `1 \`), cl.Define("A", "/* open"), cl.Define("A", []int{1}), cl.Define("A", nil),
		} {
			fails(t, errOf(c.Build(t.Context(), "", bad)), "define")
		}
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("#define FOUR 4 // é\r\n"))
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		fsys := files(
			"my kernels/é.cl", "\ufeff#include \"lib/a b.h\"\r\n#include <once.h>\r\n#if 0\r\n#include \"absent.h\"\r\n#include \"wide.h\"\r\n#endif\r\n"+
				"/*\r\n#include \"absent.h\"\r\n*/\r\n  #  include \\\r\n \"wide.h\" // why\r\n"+
				"kernel void k(global int *a) { a[0] = one() + two() + FOUR + 100 * __LINE__ + EXTRA; }",
			"my kernels/lib/a b.h", "\ufeff#ifndef A\n#define A\n#include \"..\\\\..\\\\once.h\"\n#include \"a b.h\"\nint one(void) { return ONE; }\n#endif // no last newline",
			"my kernels/wide.h", utf16,
		)
		fsys["once.h"] = &fstest.MapFile{Data: []byte("#pragma once\n#include <outside.h>\nint two(void) { return 2; }")}
		build := func(opts ...cl.BuildOption) (*cl.Program, error) {
			return c.BuildFS(t.Context(), fsys, "my kernels/é.cl", append(opts, cl.Include(files("outside.h", "// nothing")))...)
		}
		expect(t, 1207)(build(cl.Define("ONE", 1), cl.Define("EXTRA", 0)))
		fails(t, errOf(build(cl.Define("EXTRA", 0))), "my kernels/lib/a b.h:5:24: use of undeclared identifier 'ONE'")
		fails(t, errOf(build(cl.Define("ONE", 1))), "my kernels/é.cl:12:79: use of undeclared identifier 'EXTRA'")
		fails(t, errOf(c.BuildFS(t.Context(), files("a.cl", "\n#include \"absent.h\""), "a.cl")), "a.cl:2:10: 'absent.h' file not found among the files of BuildFS and Include")
		fails(t, errOf(c.BuildFS(t.Context(), fsys, "absent.cl")), fs.ErrNotExist, "absent.cl")
		fails(t, errOf(c.BuildFS(t.Context(), files("a.cl", `#include "a.cl"`), "a.cl")), "deeper than the limit of 64")
		expect(t, 3)(c.Build(t.Context(), "\ufeff#define VALUE 3\r\n"+writesValue))
	})
}

func TestCompileAndLink(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		ctx := t.Context()
		lib := closing(t, must(c.CompileFS(ctx, files("lib.cl", "typedef float num; int twice(int x) { return TWO * x; }"), "lib.cl", cl.Define("TWO", 2))))
		main := closing(t, must(c.Compile(ctx, "typedef int num; int twice(int); kernel void k(global num *a) { a[0] = twice(21); }")))
		for range 2 {
			p := must(c.Link(ctx, []*cl.Compiled{lib, main}))
			fails(t, c.Queue().Launch(must(p.Kernel("k")), cl.Range(1), zeros[float32](t, c, 1)), "want a buffer of int")
			saved := forAnotherDriver(t, p)
			expect(t, 42)(p, nil)
			expect(t, 42)(c.Load(ctx, bytes.NewReader(saved)))
		}
		fails(t, errOf(c.Compile(ctx, "int f(void) {\nreturn x; }")), "cl: compile: source:2:8")
		fails(t, errOf(c.Link(ctx, nil)), "no objects")
		check(t, lib.Close())
		fails(t, errOf(c.Link(ctx, []*cl.Compiled{main, lib})), cl.ErrClosed)
	})
}

func save(t *testing.T, p *cl.Program) []byte {
	var file bytes.Buffer
	check(t, p.Save(&file))
	return file.Bytes()
}

func forAnotherDriver(t *testing.T, p *cl.Program) []byte {
	saved := must(progfile.Read(bytes.NewReader(save(t, p))))
	saved.Binaries = []progfile.Binary{{Target: "Abacus", Data: []byte("beads")}}
	return must(saved.Encode())
}

const typedKernel = "typedef int num; typedef struct { num a, b; } pair; kernel void k(global num *a) { a[0] = VALUE; } kernel void other(pair p) {}"

func checkSignatures(t *testing.T, p *cl.Program) *cl.Program {
	t.Helper()
	c := p.Context()
	fails(t, c.Queue().Launch(must(p.Kernel("k")), cl.Range(1), zeros[float32](t, c, 1)), "global num* a", "want a buffer of int")
	fails(t, c.Queue().Launch(must(p.Kernel("other")), cl.Range(1), int64(0)), "want struct of 8 bytes")
	return p
}

func TestSaveAndLoad(t *testing.T) {
	t.Setenv("GOCL_CACHE", "off")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		p := closing(t, must(c.Build(t.Context(), typedKernel, cl.Define("VALUE", 5), cl.MultiplyAdd)))
		load := func(file []byte) (*cl.Program, error) { return c.Load(t.Context(), bytes.NewReader(file)) }
		file, compiles := save(t, p), countCalls(t, "clCreateProgramWithSource")
		loaded := checkSignatures(t, must(load(file)))
		again := save(t, loaded)
		expect(t, 5)(loaded, nil)
		if expect(t, 5)(load(again)); compiles() != 0 {
			t.Error("a program with a binary was compiled")
		}
		if expect(t, 5)(checkSignatures(t, must(load(forAnotherDriver(t, p)))), nil); compiles() == 0 {
			t.Error("a foreign binary was used")
		}
		fails(t, errOf(load(file[:len(file)-1])), "cut short")
		fails(t, errOf(load([]byte(typedKernel))), "not a saved gocl program")
		file[len(file)/2] ^= 1
		fails(t, errOf(load(file)), "checksum")
	})
}

func TestFormatVersion1(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		expect(t, 17)(checkSignatures(t, must(c.Load(t.Context(), bytes.NewReader(version1)))), nil)
	})
}

//go:embed testdata/version1.goclprog
var version1 []byte

func TestBinariesOutAndIn(t *testing.T) {
	t.Setenv("GOCL_CACHE", "off")
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		d := c.Devices()[0]
		binary := must(cltest.Kernel(t, c, "typedef short num; kernel void k(global int *a, num n) { a[0] = n; }", "k").Program().Binary(d))
		k := must(closing(t, must(c.BuildBinaries(t.Context(), map[*cl.Device][]byte{d: binary}))).Kernel("k"))
		b := zeros[int32](t, c, 1)
		fails(t, c.Queue().Launch(k, cl.Range(1), b, 3), "exactly its size")
		check(t, c.Queue().Launch(k, cl.Range(1), b, int16(-3)))
		equal(t, cltest.Read(t, b), []int32{-3})
		fails(t, errOf(c.BuildBinaries(t.Context(), map[*cl.Device][]byte{d: nil})), raw.INVALID_BINARY)
		fails(t, errOf(c.BuildBinaries(t.Context(), nil)), "want binaries")
		fails(t, errOf(c.Load(t.Context(), bytes.NewReader(forAnotherDriver(t, k.Program())))), cl.ErrUnsupported, "no source")
	})
}

// spirvModule is kernel void put(global uint *out, uint v) { *out = v + c; }, with c as the
// specialization constant 7, which defaults to 1.
func spirvModule() []byte {
	const put, void, u32, ptr, fn, c, out, v, entry, sum, bound = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	words := []uint32{0x07230203, 0x00010000, 0, bound, 0}
	for _, op := range [][]uint32{
		{17, 4}, {17, 6}, {14, 2, 2}, // capabilities Addresses and Kernel; 64-bit OpenCL memory
		{15, 6, put, 'p' | 'u'<<8 | 't'<<16}, {71, c, 1, 7}, // entry point; SpecId
		{19, void}, {21, u32, 32, 0}, {32, ptr, 5, u32}, {33, fn, void, ptr, u32}, {50, u32, c, 1},
		{54, void, put, 0, fn}, {55, ptr, out}, {55, u32, v}, {248, entry}, {128, u32, sum, v, c}, {62, out, sum}, {253}, {56},
	} {
		words = append(append(words, op[0]|uint32(len(op))<<16), op[1:]...)
	}
	return must(binary.Append(nil, binary.LittleEndian, words))
}

func TestSPIRV(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		module, ctx := spirvModule(), t.Context()
		fails(t, errOf(c.BuildSPIRV(ctx, module[:len(module)-4])), "cut short")
		fails(t, errOf(c.BuildSPIRV(ctx, []byte(basicKernels))), "not a little-endian SPIR-V")
		if c.Devices()[0].Info().ILVersion == "" {
			fails(t, errOf(c.BuildSPIRV(ctx, module)), cl.ErrUnsupported)
			return
		}
		special := must(c.BuildSPIRV(ctx, module, cl.Specialize(7, uint32(100))))
		b := zeros[uint32](t, c, 1)
		for i, p := range []*cl.Program{
			must(c.BuildSPIRV(ctx, module)), must(c.BuildSPIRV(ctx, module)), special, must(c.Load(ctx, bytes.NewReader(forAnotherDriver(t, special)))),
		} {
			k := must(closing(t, p).Kernel("put"))
			fails(t, c.Queue().Launch(k, cl.Range(1), b, 5), "exactly its size")
			check(t, c.Queue().Launch(k, cl.Range(1), b, uint32(5)))
			equal(t, cltest.Read(t, b), []uint32{[]uint32{6, 105}[i/2]})
		}
	})
}

func TestCache(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		dir := t.TempDir()
		t.Setenv("GOCL_CACHE", dir)
		fsys, compiles := files("k.cl", "#include \"v.h\"\n"+writesValue, "v.h", "#define VALUE 1"), countCalls(t, "clCreateProgramWithSource")
		build := func(want int32, cached bool, opts ...cl.BuildOption) {
			t.Helper()
			before := compiles()
			if expect(t, want)(c.BuildFS(t.Context(), fsys, "k.cl", opts...)); cached != (compiles() == before) {
				t.Errorf("the cache was used: %v, want %v", !cached, cached)
			}
		}
		build(1, false)
		build(1, true)
		entry := must(filepath.Glob(filepath.Join(dir, "*", "*")))[0]
		if mode := must(os.Stat(entry)).Mode() | must(os.Stat(filepath.Dir(entry))).Mode(); runtime.GOOS != "windows" && mode&0o077 != 0 {
			t.Errorf("others have access: %v", mode)
		}
		check(t, os.Truncate(entry, 100))
		build(1, false)
		build(1, true)
		build(1, false, cl.NoSignedZeros)
		fsys["v.h"].Data = []byte("#define VALUE (2 + N)")
		build(2, false, cl.Define("N", 0))
		build(3, false, cl.CompilerFlag("-DN=1"))
		build(3, true, cl.CompilerFlag("-DN=1"))
		fsys["k.cl"].Data = append(fsys["k.cl"].Data, "\n// __DATE__"...)
		build(2, false, cl.Define("N", 0))
		build(2, false, cl.Define("N", 0))

		outside := filepath.Join(t.TempDir(), "outside.h")
		fsys["k.cl"].Data = []byte("#include NAME\n" + writesValue)
		for value := range int32(2) {
			check(t, os.WriteFile(outside, fmt.Append(nil, "#define VALUE ", value), 0o600))
			build(value, false, cl.Define("NAME", strconv.Quote(outside)), cl.Define("RUN", value)) // drivers' own caches may be stale
		}
		if entries := must(filepath.Glob(filepath.Join(dir, "*", "*"))); len(entries) != 4 {
			t.Errorf("got the entries %v", entries)
		}
		t.Setenv("GOCL_CACHE", filepath.Join(outside, "unwritable"))
		expect(t, 4)(c.Build(t.Context(), writesValue, cl.Define("VALUE", 4)))
	})
}

func TestCachedProgramKeepsItsSignatures(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		t.Setenv("GOCL_CACHE", t.TempDir())
		compiles := countCalls(t, "clCreateProgramWithSource")
		for range 2 {
			expect(t, 8)(checkSignatures(t, must(c.Build(t.Context(), typedKernel, cl.Define("VALUE", 8)))), nil)
		}
		if compiles() != 2 {
			t.Errorf("%d compiles, want one for the program and one for its types", compiles())
		}
	})
}

func TestCacheMissesForAnotherDriverVersion(t *testing.T) {
	dir := t.TempDir()
	for i, disguise := range []string{"", "", "upgraded"} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			testenv.InChild(t, func() {
				c := cltest.NewContext(t, cltest.Devices(t)[0])
				compiles := countCalls(t, "clCreateProgramWithSource")
				if expect(t, 6)(c.Build(t.Context(), writesValue, cl.Define("VALUE", 6))); compiles() != 1-i%2 {
					t.Errorf("%d compiles", compiles())
				}
			}, "GOCL_CACHE="+dir, "GOCL_TEST_DRIVER="+disguise)
		})
	}
}
