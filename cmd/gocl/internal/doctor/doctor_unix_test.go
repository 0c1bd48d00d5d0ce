//go:build !windows

package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gocl/gocl/internal/testenv"
)

func TestRegistered(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{"system/a.icd": "a.so\n", "system/b.icd": "b.so", "system/notes": "no", "other/c.icd": "c.so\n"} {
		testenv.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	for setting, want := range map[string]string{
		"=":                           "a.so b.so",
		"OCL_ICD_FILENAMES=x.so:y.so": "x.so y.so a.so b.so",
		"OPENCL_VENDOR_PATH=other":    "c.so OPENCL_VENDOR_PATH:a.so OPENCL_VENDOR_PATH:b.so",
		"OCL_ICD_VENDORS=other":       "c.so OCL_ICD_VENDORS:a.so OCL_ICD_VENDORS:b.so",
		"OCL_ICD_VENDORS=other/c.icd": "c.so OCL_ICD_VENDORS:a.so OCL_ICD_VENDORS:b.so",
		"OCL_ICD_VENDORS=b.icd":       "b.so OCL_ICD_VENDORS:a.so",
		"OCL_ICD_VENDORS=a.so":        "a.so OCL_ICD_VENDORS:b.so",
	} {
		name, value, _ := strings.Cut(setting, "=")
		var got []string
		for _, d := range registeredIn("system", func(v string) string { return map[string]string{name: value}[v] }) {
			got = append(got, strings.TrimPrefix(d.HiddenBy+":"+d.File, ":"))
		}
		testenv.Equal(t, got, strings.Fields(want))
	}
}

func TestDriversThatClash(t *testing.T) {
	works := Driver{Alone: Trial{Devices: []Device{{}}}}
	r := Report{Trial: Trial{Problem: "crashed"}, Drivers: []Driver{works, works}}
	if advice := r.advise(); r.Healthy() || len(advice) != 1 || !strings.Contains(advice[0], "not in one process") {
		t.Errorf("got %q", advice)
	}
}

func TestEmptyVariableCanHideDevices(t *testing.T) {
	set := variables(func(name string) (string, bool) { return "", name == "CUDA_VISIBLE_DEVICES" || name == "GOCL_DEVICE" })
	testenv.Equal(t, set, []Variable{{"CUDA_VISIBLE_DEVICES", "", "limits NVIDIA's devices"}})
}

// Whatever a crashing driver prints, the cause is one short line that ends with the exit status.
func FuzzCause(f *testing.F) {
	f.Add("LLVM ERROR: oh\nSIGABRT: abort\nPC=0x7f\ngoroutine 1\n")
	f.Add(strings.Repeat("x\r", 1000))
	f.Fuzz(func(t *testing.T, stderr string) {
		if got := cause(stderr, nil); strings.ContainsAny(got, "\r\n") || len([]rune(got)) > 320 || !strings.Contains(got, "exit status 0") {
			t.Errorf("got %q", got)
		}
	})
}
