// Package testenv is what gocl's own tests share.
package testenv

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gocl/gocl/internal/testdriver"
)

const childVariable = "GOCL_TEST_CHILD"

// Main runs a package's tests through the test driver, with the disguises in GOCL_TEST_DRIVER, a program
// cache of their own and a fixed seed for property tests. It fails if they leave a driver object behind.
// GOCL_TEST_DRIVER=off leaves the test driver out.
func Main(m *testing.M) {
	if disguises := os.Getenv("GOCL_TEST_DRIVER"); disguises != "off" {
		testdriver.Install(strings.Fields(disguises)...)
	}
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f != nil {
			_ = f.Value.Set(value) // the command line is parsed later, and wins
		}
	}
	dir := Must(os.MkdirTemp("", "gocl-test-"))
	if os.Getenv(childVariable) == "" {
		_ = os.Setenv("GOCL_CACHE", dir)
	}
	code := m.Run()
	if code == 0 && !Eventually(func() bool { return len(testdriver.Live()) == 0 }) {
		fmt.Println("FAIL: driver objects were never released:", testdriver.Live())
		code = 1
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// Eventually runs the collector until done returns true, or ten seconds have passed.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(10 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		runtime.GC()
	}
	return true
}

// InChild runs f in a new process, whose environment has the given additions, and returns what that
// printed. The caller's test must do nothing else first, since the child runs it from its start.
func InChild(t *testing.T, f func(), env ...string) (output string) {
	t.Helper()
	if os.Getenv(childVariable) == t.Name() {
		f()
		t.SkipNow() // the rest is the parent's part
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	// Where tests run in an emulator, the system cannot start the test binary by itself.
	args := append(strings.Fields(os.Getenv("GOCL_TEST_EMULATOR")), os.Args[0], "-test.run="+pattern, "-test.timeout=5m")
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = append(append(os.Environ(), childVariable+"="+t.Name()), env...)
	out, err := cmd.CombinedOutput()
	if err != nil || strings.Contains(string(out), "no tests to run") {
		t.Fatalf("child process: %v\n%s", err, out)
	}
	return string(out)
}

// Must returns v, and panics on an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("%+v", err))
	}
	return v
}

// A Fataler is a test, or a run of a property test.
type Fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check ends the test if there is an error.
func Check(t Fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%+v", err)
	}
}

// Equal ends the test at the first difference between two slices.
func Equal[T comparable](t Fataler, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d of %d is %v, want %v", i, len(got), got[i], want[i])
		}
	}
}

// Fails ends the test unless err is one line that matches each wanted error and contains each wanted string.
func Fails(t Fataler, err error, wanted ...any) {
	t.Helper()
	if err == nil || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %q, want one line of error with %v", fmt.Sprint(err), wanted)
	}
	for _, w := range wanted {
		if target, ok := w.(error); ok && !errors.Is(err, target) || !ok && !strings.Contains(err.Error(), fmt.Sprint(w)) {
			t.Fatalf("got %q, want it with %q", err, fmt.Sprint(w))
		}
	}
}

// Err returns the error of a call that has a result too.
func Err[T any](_ T, err error) error { return err }

// IsChild reports whether this process was started by InChild.
func IsChild() bool { return os.Getenv(childVariable) != "" }
