package main

import (
	"os"
	"strings"
	"testing"

	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func Example() {
	main()
	// Output: [11 22 33]
}

func TestItIsTheFirstProgramOfTheREADME(t *testing.T) {
	_, first, _ := strings.Cut(string(testenv.Must(os.ReadFile("../../README.md"))), "```go\n")
	first, _, _ = strings.Cut(first, "```")
	if _, program, _ := strings.Cut(string(testenv.Must(os.ReadFile("main.go"))), "\n"); first != program {
		t.Errorf("the README has:\n%s", first)
	}
}
