package quirks_test

import (
	"testing"

	"github.com/gocl/gocl/internal/quirks"
)

func TestIsRemote(t *testing.T) {
	const local = "OpenCL 3.0 PoCL HSTR: cpu-x86_64-conda-linux-gnu-skylake-avx512"
	if quirks.IsRemote(local) || !quirks.IsRemote(local+" HSTR: pocl-remote: cpu-skylake-avx512-AMD EPYC") {
		t.Error("PoCL 7.1's local and remote devices are not told apart")
	}
}
