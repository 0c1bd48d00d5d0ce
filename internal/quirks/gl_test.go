package quirks_test

import (
	"strings"
	"testing"

	"github.com/gocl/gocl/internal/quirks"
)

func TestNVIDIASharesWithItsOwnOpenGLAlone(t *testing.T) {
	for _, c := range []struct {
		platform, vendor string
		want             bool
	}{
		{"NVIDIA CUDA", "NVIDIA Corporation", true},
		{"NVIDIA CUDA", "Mesa/X.org", false},
		{"NVIDIA CUDA", "Intel", false},
		{"Apple", "NVIDIA Corporation", true},
		{"rusticl", "AMD", true},
	} {
		if got := quirks.MayShareWith(c.platform, c.vendor); got != c.want {
			t.Errorf("MayShareWith(%q, %q) = %v", c.platform, c.vendor, got)
		}
	}
}

func TestLoadOrderMattersOnLinuxAlone(t *testing.T) {
	if linux, windows := quirks.LoadOrderHint("linux"), quirks.LoadOrderHint("windows"); !strings.Contains(linux, "cl.Devices") || windows != "" {
		t.Errorf("got %q and %q", linux, windows)
	}
}
