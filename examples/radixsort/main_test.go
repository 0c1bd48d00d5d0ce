package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTable(t *testing.T) {
	var out strings.Builder
	testenv.Check(t, run(t.Context(), 500, 1999, &out))
	if !regexp.MustCompile(`slices.Sort.*\n +500( +[\d.]+){2}\n +1000( +[\d.]+){2}\n$`).MatchString(out.String()) {
		t.Errorf("got:\n%s", out.String())
	}
}
