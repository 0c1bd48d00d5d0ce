// Package doctest checks the manual against the code.
package doctest

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gocl/gocl/internal/testenv"
)

func pages() []string {
	return append(testenv.Must(filepath.Glob("../../docs/*.md")), "../../README.md")
}

func exportData(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// Each fragment is compiled as the body of a function, where it may use the names of testdata/names.go.
func TestGoCodeCompiles(t *testing.T) {
	files, names, found := token.NewFileSet(), string(testenv.Must(os.ReadFile("testdata/names.go"))), 0
	imports := importer.ForCompiler(files, "gc", exportData)
	for _, page := range pages() {
		text := string(testenv.Must(os.ReadFile(page)))
		for _, at := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatchIndex(text, -1) {
			code := fmt.Sprintf("//line %s:%d\n%s", page, strings.Count(text[:at[2]], "\n")+1, text[at[2]:at[3]])
			if found++; !strings.HasPrefix(text[at[2]:], "package ") {
				code = names + "\nfunc _() {\n" + code + "}"
			}
			file := testenv.Must(parser.ParseFile(files, "", code, 0))
			config := types.Config{Importer: imports, Error: func(err error) {
				if !strings.Contains(err.Error(), "and not used") {
					t.Error(err)
				}
			}}
			_, _ = config.Check("doc", files, []*ast.File{file}, nil) // its errors have been reported
		}
	}
	if found == 0 {
		t.Error("there is no code")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		prose := regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(string(testenv.Must(os.ReadFile(page))), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#\s]*)(#[\w-]+)?\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			text, _ := os.ReadFile(target)
			heading := "# " + strings.ReplaceAll(strings.TrimPrefix(link[2], "#"), "-", " ") + "\n"
			if err != nil || link[2] != "" && !strings.Contains(strings.ToLower(string(text)), heading) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
