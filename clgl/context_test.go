//go:build linux

package clgl_test

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/gltest"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestModeAgreesWithTheFilter(t *testing.T) {
	withGL(t, func(r *rig) {
		for _, d := range devices(r.T) {
			calls := record(r.T)
			auto := must(clgl.NewContext(clgl.Auto, d))
			defer auto.Close()
			r.Log(auto, auto.WhyCopied())
			can := cl.WithGLSharing()(d)
			switch shares := auto.Mode() == clgl.Shared; {
			case shares != (auto.WhyCopied() == nil), shares && !can:
				r.Fatalf("%v: %v", auto, auto.WhyCopied())
			case !shares && can && r.gl.System == gltest.GLX && strings.HasPrefix(r.gl.Vendor, "NVIDIA"):
				r.Fatal(auto.WhyCopied())
			case !can && (calls("clCreateContext") != 1 || calls("clCreateFromGLBuffer", "clGetGLContextInfoKHR") > 0):
				r.Fatal("a driver that cannot share was asked to")
			}
			demanded, err := clgl.NewContext(clgl.Shared, d)
			if check(r, demanded.Close()); auto.Mode() == clgl.Shared {
				check(r, err)
			} else {
				fails(r, err, cl.ErrUnsupported, auto.WhyCopied().Error(), d.Name())
			}
		}
		if c := r.open(clgl.Copied).newCounter(); c.c.Mode() != clgl.Copied || clgl.ModeOf(c.b) != clgl.Copied || clgl.ModeOf(nil) != clgl.Auto {
			r.Fatalf("got %v", c.c)
		}
		fails(r, errOf(clgl.Open(7)), "mode 7")
		fails(r, errOf(clgl.Open(clgl.Auto, cl.MinVersion(99, 0))), cl.ErrNoDevice, "before the OpenGL context")
		fails(r, errOf(clgl.NewContext(clgl.Auto)), cl.ErrNoDevice)
		fails(r, errOf(clgl.NewContext(clgl.Shared, nil)), "nil")
	}, allSystems...)
}

// refuse makes a call that creates a shared object fail. Its code is the argument at codeAt.
func refuse(t *testing.T, name string, codeAt int) {
	intercept(t, func(c testdriver.Call) uintptr {
		if c.Name != name {
			return c.Forward()
		}
		testdriver.Store(c.Args[codeAt], raw.INVALID_GL_OBJECT)
		return 0
	})
}

func TestWhatTheDriverRefusesIsCopied(t *testing.T) {
	each(t, func(r *rig) {
		refuse(r.T, "clCreateFromGLTexture", 5)
		c, p, k := r.newCounter(), r.newTexture(clgl.Texture2D, rgba8, 0, 4, 4), r.kernel("gradient2")
		m := must(r.wrap(p))
		check(r, r.acquire(func() error { return errors.Join(c.addOne(), r.q.Launch(k, cl.Range(4, 4), m)) }, c.b, m))
		c.startsAt(1)
		testenv.Equal(r, r.pixels(p), gradient(4, 4))
		if clgl.ModeOf(m) != clgl.Copied || clgl.ModeOf(c.b) != r.c.Mode() {
			r.Fatalf("the texture is %v and the buffer %v", clgl.ModeOf(m), clgl.ModeOf(c.b))
		}
		if r.c.Mode() == clgl.Shared {
			fails(r, errOf(r.open(clgl.Shared).wrap(p)), cl.ErrUnsupported, raw.INVALID_GL_OBJECT)
		}

		refuse(r.T, "clCreateFromGLBuffer", 3)
		if c := r.open(clgl.Auto).c; c.Mode() != clgl.Copied {
			r.Fatalf("got %v from a driver that takes the context and no object", c)
		}
	})
}

func TestNeedsItsOpenGLContext(t *testing.T) {
	each(t, func(r *rig) {
		c := r.newCounter()
		use := func() []error {
			return []error{r.acquire(c.addOne, c.b), errOf(clgl.Buffer[int32](r.c, c.name))}
		}
		elsewhere := make(chan []error)
		go func() { elsewhere <- append(use(), errOf(clgl.Open(clgl.Auto))) }()
		errs := <-elsewhere

		r.gl.MakeCurrent(false)
		errs = append(append(errs, use()...), errOf(clgl.NewContext(clgl.Auto, r.q.Device())))
		other := must(gltest.New(r.gl.System))
		errs = append(errs, use()...)
		other.Destroy()
		for _, err := range errs {
			fails(r, err, clgl.ErrNoContext)
		}

		r.gl.MakeCurrent(true)
		check(r, r.acquire(c.addOne, c.b))
		c.startsAt(1)
	})
}

func TestLaterOpenGLContextIsNotTakenForTheFirst(t *testing.T) {
	devices(t)
	first := must(gltest.New(gltest.EGL))
	r := (&rig{T: t, gl: first}).open(clgl.Copied)
	c := r.newCounter()
	check(t, r.acquire(c.addOne, c.b))
	first.Destroy()

	r.gl = must(gltest.New(gltest.EGL)) // which often has the same handle, and has the same names
	defer r.gl.Destroy()
	names := []uint32{r.newBuffer(count(9, 0)), r.newBuffer(count(9, 0)), r.newBuffer(count(9, 0))}
	fails(t, r.acquire(c.addOne, c.b), clgl.ErrNoContext)
	check(t, r.c.Close())
	for _, name := range names {
		testenv.Equal(t, r.bufferData(name, 9), count(9, 0))
	}
}

func TestClosingLeavesOpenGLUsable(t *testing.T) {
	each(t, func(r *rig) {
		c, p := r.newCounter(), r.newRenderbuffer(rgba8, 0, 3, 3)
		r.launch(r.kernel("gradient2"), cl.Range(3, 3), must(r.wrap(p)))
		check(r, r.acquire(c.addOne, c.b))
		check(r, errors.Join(r.c.Close(), r.c.Close()))
		fails(r, r.acquire(c.addOne, c.b), cl.ErrClosed)
		fails(r, errOf(r.wrap(p)), cl.ErrClosed)
		for name := range uintptr(20) {
			if uint8(r.gl.Call("glIsBuffer", name)) != 0 && name != uintptr(c.name) || uint8(r.gl.Call("glIsTexture", name)) != 0 {
				r.Errorf("the scratch object %d is left", name)
			}
		}
		c.startsAt(1)
		r.updateBuffer(c.name, count(9, 5))
		c.startsAt(5)
		testenv.Equal(r, r.pixels(p), gradient(3, 3))
	})
}

func TestClosingAndCollectingOnOtherThreads(t *testing.T) {
	each(t, func(r *rig) {
		c, released := r.newCounter(), make(chan bool, 1)
		dropped := must(clgl.Buffer[int32](r.c, r.newBuffer(count(9, 0))))
		check(r, errors.Join(r.acquire(c.addOne, c.b, dropped), dropped.OnRelease(func() { released <- true })))
		runtime.KeepAlive(dropped)
		if !testenv.Eventually(func() bool { return len(released) > 0 }) {
			r.Fatal("a dropped object was not freed")
		}
		closed := make(chan error)
		go func() { closed <- r.c.Close() }()
		check(r, <-closed)
		c.startsAt(1)
	})
}

func TestSeveralContextsDrawIntoOne(t *testing.T) {
	each(t, func(r *rig) {
		a, b := r.newCounter(), r.open(clgl.Copied).newCounter()
		check(r, a.acquire(func() error { return errors.Join(a.add(1), b.acquire(func() error { return b.add(2) }, b.b)) }, a.b))
		a.startsAt(1)
		b.startsAt(2)

		b.name, b.b = a.name, must(clgl.Buffer[int32](b.c, a.name))
		for range 3 {
			check(r, errors.Join(b.acquire(b.addOne, b.b), a.acquire(a.addOne, a.b)))
		}
		a.startsAt(7)
	})
}

func TestSeveralDevices(t *testing.T) {
	testenv.InChild(t, func() {
		withGL(t, func(r *rig) {
			all := must(devices(r.T)[0].Platform().Devices())
			if got := r.open(clgl.Auto).q.Device(); pretending && got.Index() != len(all)-1 {
				r.Fatalf("got %v, which does not drive OpenGL", got)
			}
			r.c = must(clgl.NewContext(clgl.Auto, all...))
			defer r.c.Close()
			r.q = r.c.Queue()
			c := r.newCounter()
			for _, d := range all {
				r.q = must(r.c.NewQueue(d))
				check(r, r.acquire(c.addOne, c.b))
			}
			c.startsAt(int32(len(all)))
		}, gltest.GLX)
	}, "POCL_DEVICES=pthread pthread", "GOCL_CACHE="+os.Getenv("GOCL_CACHE"))
}
