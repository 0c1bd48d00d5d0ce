package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWholeOrNotAtAll(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("half-way")
	path := filepath.Join(dir, "file")
	for _, step := range []struct {
		text, want string
		err        error
	}{{"old", "old", nil}, {"broken", "old", failure}, {"new", "new", nil}} {
		err := Write(path, 0o600, func(w io.Writer) error {
			_, _ = io.WriteString(w, step.text)
			return step.err
		})
		got, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(dir); !errors.Is(err, step.err) || string(got) != step.want || len(entries) != 1 {
			t.Errorf("got %q, %v, and the files %v", got, err, entries)
		}
	}
	absent := filepath.Join(dir, "absent", "file")
	if err := Write(absent, 0o600, nil); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), absent) {
		t.Errorf("got %v", err)
	}
}
