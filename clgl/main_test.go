//go:build linux

package clgl_test

import (
	_ "embed"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/gltest"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	check = testenv.Check
	fails = testenv.Fails

	//go:embed testdata/kernels.cl
	source string
)

func must[T any](v T, err error) T    { return testenv.Must(v, err) }
func errOf[T any](_ T, e error) error { return e }
func nothing() error                  { return nil }

const pretendVariable = "GOCL_TEST_PRETEND_SHARING"

var (
	pretending = os.Getenv(pretendVariable) != ""
	sharing    testdriver.GLSharing
)

// TestAllAgainWithSharing covers the mode Shared on a machine whose driver has none.
func TestAllAgainWithSharing(t *testing.T) {
	if cl.WithGLSharing()(devices(t)[0]) {
		t.Skip("the device shares, so the other tests do")
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^Test", "-test.v", "-test.timeout=5m")
	cmd.Env = append(os.Environ(), pretendVariable+"=1")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), ", shared with ") {
		t.Fatalf("%v\n%s", err, out)
	}
}

// intercept sends the calls to OpenCL and OpenGL through h, until the next call of it.
func intercept(t *testing.T, h testdriver.Handler) {
	testdriver.Override(t, func(c testdriver.Call) uintptr {
		if inner := c; pretending {
			c.Forward = func() uintptr { return sharing.Handle(inner) }
		}
		return h(c)
	})
}

func forward(c testdriver.Call) uintptr { return c.Forward() }

// record returns a function that gives the number of calls of any of some names since its last use.
func record(t *testing.T) func(names ...string) int {
	var mu sync.Mutex
	counts := map[string]int{}
	intercept(t, func(c testdriver.Call) uintptr {
		mu.Lock()
		counts[c.Name]++
		mu.Unlock()
		return c.Forward()
	})
	return func(names ...string) (n int) {
		mu.Lock()
		defer mu.Unlock()
		for _, name := range names {
			n += counts[name]
			delete(counts, name)
		}
		return n
	}
}

// devices must be called before OpenGL starts, which hides Intel's runtime.
func devices(t *testing.T) []*cl.Device {
	intercept(t, forward)
	return cltest.Devices(t)
}

// A rig is an OpenGL context, and an OpenCL context for it.
type rig struct {
	*testing.T
	gl *gltest.Context
	c  *clgl.Context
	q  *cl.Queue
}

// withGL runs a test in each kind of OpenGL context, with no OpenCL context yet.
func withGL(t *testing.T, test func(r *rig), systems ...gltest.System) {
	if len(systems) == 0 {
		systems = []gltest.System{gltest.EGL, gltest.GLX}
	}
	for _, system := range systems {
		if pretending && system != gltest.GLX && !strings.Contains(t.Name(), "Mode") {
			continue // the parent process has done that very thing
		}
		t.Run(string(system), func(t *testing.T) {
			devices(t)
			r := &rig{T: t, gl: must(gltest.New(system))}
			t.Cleanup(r.gl.Destroy)
			test(r)
			r.noGLError()
		})
	}
}

func each(t *testing.T, test func(r *rig), systems ...gltest.System) {
	withGL(t, func(r *rig) { test(r.open(clgl.Auto)) }, systems...)
}

var allSystems = []gltest.System{gltest.EGL, gltest.GLX, gltest.GLES}

// open returns a rig with a new OpenCL context.
func (r *rig) open(mode clgl.Mode) *rig {
	c := must(clgl.Open(mode))
	r.Log(c)
	r.Cleanup(func() { check(r, c.Close()) })
	return &rig{r.T, r.gl, c, c.Queue()}
}

func (r *rig) kernel(name string) *cl.Kernel {
	var options []cl.BuildOption
	if r.writesVolumes() {
		options = append(options, cl.Define("VOLUMES", true))
	}
	return cltest.Kernel(r.T, r.c.Context, source, name, options...)
}

func (r *rig) writesVolumes() bool { return r.q.Device().HasExtension("cl_khr_3d_image_writes") }

func (r *rig) acquire(f func() error, objects ...cl.AnyMemory) error {
	return r.c.Acquire(r.Context(), r.q, f, objects...)
}

// launch acquires m for one launch, whose first argument it is.
func (r *rig) launch(k *cl.Kernel, w cl.Work, m cl.AnyMemory, args ...any) {
	r.Helper()
	check(r, r.acquire(func() error { return r.q.Launch(k, w, append([]any{m}, args...)...) }, m))
}

// read returns an object's elements as OpenCL sees them.
func read[T any](r *rig, m interface {
	cl.AnyMemory
	ReadAsync(*cl.Queue, []T, ...*cl.Event) (*cl.Event, error)
},
) []T {
	r.Helper()
	data := make([]T, m.Len())
	check(r, r.acquire(func() error { return errOf(m.ReadAsync(r.q, data)) }, m))
	return data
}

func count(n int, from int32) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = from + int32(i)
	}
	return s
}
