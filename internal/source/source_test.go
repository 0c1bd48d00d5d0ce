package source

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"
)

func load(main string, others map[string]string) (*Unit, error) {
	fsys := fstest.MapFS{"main.cl": {Data: []byte(main)}}
	for name, text := range others {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return Load(Input{Name: "main.cl", FS: fsys})
}

// ladder returns headers of which each includes the next one twice.
func ladder(n int, wrap func(i int, body string) string) map[string]string {
	files := map[string]string{fmt.Sprint(n, ".h"): "bottom\n"}
	for i := range n {
		files[fmt.Sprint(i, ".h")] = wrap(i, strings.Repeat(fmt.Sprintf("#include \"%d.h\"\n", i+1), 2))
	}
	return files
}

func TestSharedHeadersStayLinear(t *testing.T) {
	for _, wrap := range []func(int, string) string{
		func(i int, body string) string {
			return fmt.Sprintf("// a guard\n#if !defined(H%d)\n#define H%[1]d 1\n%s#endif\n", i, body)
		},
		func(_ int, body string) string { return "#pragma once\n" + body },
	} {
		if u, err := load(`#include "0.h"`, ladder(50, wrap)); err != nil || len(u.Text) > 50_000 || strings.Count(u.Text, "bottom") != 2 || u.Open {
			t.Errorf("got %v", err)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := load(`#include "0.h"`, ladder(50, func(_ int, body string) string { return body })); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
	if _, err := Load(Input{Text: strings.Repeat(" ", MaxSize+1)}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestHeaderInAnotherBranchIsWrittenAgain(t *testing.T) {
	u, err := load("#if A\n#include \"h.h\"\n#else\n#include \"h.h\"\n#include \"h.h\"\n#endif\n#include \"h.h\"", map[string]string{"h.h": "#pragma once\nbody"})
	if err != nil || strings.Count(u.Text, "body") != 3 {
		t.Errorf("got %v:\n%s", err, u.Text)
	}
}

func TestWhatTheCacheCannotKnow(t *testing.T) {
	for text, open := range map[string]bool{
		`#include "h.h"`: false, "// #include NAME": false, `constant char *s = "/*";` + "\n#include NAME": true,
		`#include "absent.h"`: true, "#if __has_include(<x>)\n#endif": true, "int t = sizeof __TIME__;": true,
	} {
		if u, err := load(text, map[string]string{"h.h": ""}); err != nil || u.Open != open || Expanded("", u.Text).Open != open {
			t.Errorf("%q: got %v, %v", text, u, err)
		}
	}
}

func TestDiagnosticsOfEachDriver(t *testing.T) {
	u, _ := load("one\n#include \"h.h\"\nthree", map[string]string{"h.h": "a\nb"})
	before, _, _ := strings.Cut(u.Text, "\nb")
	at := strings.Count(before, "\n") + 2
	for _, log := range []string{
		"error: h.h:2:7: bad: very", "noise\r\nh.h:2:7: fatal error: bad: very\r\n  b\r\n", fmt.Sprintf("<kernel>:%d:7: error: bad: very", at),
		"error: h.h:2:7 <Spelling=main.cl:1:2>: bad: very", "error: h.h:2:7 <Spelling=<scratch space>:9:1>: bad: very",
	} {
		if got := u.Diagnostics(log); len(got) != 1 || got[0] != (Diagnostic{"h.h", 2, 7, "error", "bad: very"}) {
			t.Errorf("%q gives %v", log, got)
		}
	}
}

// Whatever a file holds, a line that is written in keeps its place.
func FuzzLoad(f *testing.F) {
	f.Add("#if 1\r#include \"h.h\" /* a\nb */\n#else\n#endif", "#ifndef H\n#define H\n#include <h.h>\n#endif\\")
	f.Add("'\"\\\n#\\\n include \"h.h\"", "#pragma once\n/*")
	f.Fuzz(func(t *testing.T, main, header string) {
		const mark = "\x01"
		if strings.Contains(main+header, mark) || strings.Count(header, "include") > 1 || !utf8.ValidString(main+header) {
			return
		}
		main += "\n\n" + mark
		u, err := load(main, map[string]string{"h.h": header})
		if err != nil {
			return
		}
		u.Diagnostics(header)
		if i := strings.LastIndex(u.Text, mark); i >= 0 && !strings.Contains(main, "main.cl") {
			if file, line := u.locate(countLines(u.Text[:i]) + 1); file != "main.cl" || line != countLines(main)+1 {
				t.Errorf("the last line is said to be %s:%d in:\n%s", file, line, u.Text)
			}
		}
	})
}
