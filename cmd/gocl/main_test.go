package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gocl": func() {
		if disguises := os.Getenv("GOCL_TEST_DRIVER"); disguises != "" && disguises != "off" {
			testdriver.Install(strings.Fields(disguises)...)
		}
		main()
	}})
}

// vendors is the folder of the drivers that the tests run on.
// Some loaders need the last slash.
func vendors() string { return cmp.Or(os.Getenv("OCL_ICD_VENDORS"), "/etc/OpenCL/vendors/") }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			// Drivers and the go command need the real environment.
			env.Vars = append(os.Environ(), "WORK="+env.WorkDir, "GOCL_CACHE=off", "GOPACKAGE=",
				"VENDORS="+vendors(), "MODULE="+testenv.Must(filepath.Abs("../..")))
			return nil
		},
		Condition: func(string) (bool, error) { // [system-drivers]
			entries, err := filepath.Glob("/etc/OpenCL/vendors/*.icd")
			return len(entries) > 0, err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "write": write, "isjson": isJSON},
	})
}

// "exits CODE ARG..." runs gocl and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("gocl", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// "write FILE TEXT" makes a file of a text with Go's escapes.
func write(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(testenv.Must(strconv.Unquote(`"`+args[1]+`"`))), 0o600))
}

// "isjson" checks the standard output.
func isJSON(ts *testscript.TestScript, _ bool, _ []string) {
	if !json.Valid([]byte(ts.ReadFile("stdout"))) {
		ts.Fatalf("the output is not JSON")
	}
}

// gocl runs the command in a folder, and returns its standard output.
func gocl(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "gocl", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("gocl %v: %v\n%s", args, err, &stderr)
	}
	return out
}

// Every go:generate line in the module that runs gen must give what is checked in, on any driver.
func TestGeneratedFilesAreCurrent(t *testing.T) {
	found := 0
	testenv.Check(t, filepath.WalkDir("../..", func(path string, d os.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && d.Name() != ".." && d.Name()[0] == '.':
			return filepath.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		for line := range strings.Lines(string(testenv.Must(os.ReadFile(path)))) {
			if _, args, ok := strings.Cut(line, " gen "); ok && strings.HasPrefix(line, "//go:generate ") {
				found++
				gocl(t, filepath.Dir(path), append([]string{"gen", "--verify"}, strings.Fields(args)...)...)
			}
		}
		return nil
	}))
	if found == 0 {
		t.Error("found no generated file")
	}
}
