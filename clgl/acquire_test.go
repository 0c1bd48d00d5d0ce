//go:build linux

package clgl_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

// A counter is a wrapped buffer that starts as 0 to 8.
type counter struct {
	*rig
	name uint32
	b    *cl.Buffer[int32]
	k    *cl.Kernel
}

func (r *rig) newCounter(access ...cl.MemOption) counter {
	name := r.newBuffer(count(9, 0))
	return counter{r, name, must(clgl.Buffer[int32](r.c, name, access...)), r.kernel("plus")}
}

func (c counter) add(v int, after ...*cl.Event) error {
	return c.q.Launch(c.k, cl.Range(9).After(after...), c.b, v)
}

func (c counter) addOne() error { return c.add(1) }

func (c counter) startsAt(first int32) {
	c.Helper()
	testenv.Equal(c, c.bufferData(c.name, 9), count(9, first))
}

func TestBufferIsSeenByBothSides(t *testing.T) {
	each(t, func(r *rig) {
		c := r.newCounter()
		testenv.Equal(r, read[int32](r, c.b), []int32{0, 1, 2, 3, 4, 5, 6, 7, 8})
		for frame := range int32(20) {
			r.updateBuffer(c.name, count(9, 100*frame))
			check(r, r.acquire(c.addOne, c.b, c.b))
			c.startsAt(100*frame + 1)
		}
	})
}

func TestViewsOfALargeBuffer(t *testing.T) {
	each(t, func(r *rig) {
		const n, at = 1 << 20, 1024
		name, want, got := r.newBuffer(count(n, 0)), count(n, 0), make([]int32, n)
		b, k := must(clgl.Buffer[int32](r.c, name)), r.kernel("plus")
		view := must(b.Slice(at, at+2))
		for range 2 {
			check(r, r.acquire(func() error {
				fails(r, r.q.Launch(k, cl.Range(2), view, 5), cl.ErrUnsupported, "Base and Offset")
				return errors.Join(r.q.Launch(k, cl.Range(2).Offset(view.Offset()), view.Base(), 5), b.Read(r.Context(), r.q, got))
			}, b))
			want[at], want[at+1] = want[at]+5, want[at+1]+5
			testenv.Equal(r, got, want)
			testenv.Equal(r, r.bufferData(name, n), want)
		}
	})
}

func TestEveryCommandOnABuffer(t *testing.T) {
	each(t, func(r *rig) {
		c, format := r.newCounter(), cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelInt32}
		first := must(c.b.Slice(0, 4))
		pixel := must(cl.NewImage[int32](r.c.Context, cl.Image2D, cl.Rect(1, 1), format))
		fails(r, errOf(cl.ImageOver(first, format)), cl.ErrUnsupported)
		check(r, r.acquire(func() error {
			return errors.Join(
				errOf(pixel.CopyFromBuffer(r.q, first)),
				errOf(must(c.b.Slice(1, 9)).CopyFrom(r.q, must(c.b.Slice(0, 8)))),
				errOf(pixel.CopyToBuffer(r.q, must(c.b.Slice(5, 9)))),
				errOf(c.b.Migrate(r.q, cl.ToDevice)),
				c.b.Map(r.Context(), r.q, cl.MapReadWrite, func(v []int32) error { v[0] = v[4] + 40; return nil }),
			)
		}, c.b))
		testenv.Equal(r, r.bufferData(c.name, 9), []int32{43, 0, 1, 2, 3, 0, 1, 2, 3})
	})
}

func TestEveryCommandOnAnImage(t *testing.T) {
	each(t, func(r *rig) {
		p := r.newTexture(clgl.Texture2D, rgba8, 0, 2, 2)
		m := must(r.wrap(p))
		row := func(y int) *cl.Image[byte] { return must(m.Region(cl.Rect(2, 1).At(0, y))) }
		check(r, r.acquire(func() error {
			return errors.Join(
				errOf(row(0).Fill(r.q, [4]float64{1, 0, 0, 1})),
				errOf(row(1).CopyFrom(r.q, row(0))),
				m.Map(r.Context(), r.q, cl.MapReadWrite, func(v []byte, pitch, _ int) error { v[pitch+1] = v[0] - 1; return nil }),
			)
		}, m))
		testenv.Equal(r, r.pixels(p), []byte{255, 0, 0, 255, 255, 0, 0, 255, 255, 254, 0, 255, 255, 0, 0, 255})
	})
}

func TestImmutableAndEmptyBuffers(t *testing.T) {
	each(t, func(r *rig) {
		name := r.gl.Get("glGenBuffers", 1)
		r.gl.Call("glBindBuffer", arrayBuffer, uintptr(name))
		r.gl.Call("glBufferStorage", arrayBuffer, 36, 0, 0)
		b, empty := must(clgl.Buffer[int32](r.c, name)), must(clgl.Buffer[int32](r.c, r.newBuffer(nil)))
		check(r, r.acquire(func() error {
			return errors.Join(b.Write(r.Context(), r.q, count(9, 4)), empty.Write(r.Context(), r.q, nil))
		}, empty, b))
		testenv.Equal(r, r.bufferData(name, 9), count(9, 4))
		check(r, r.acquire(nothing))
	})
}

func TestUseWithoutAcquiring(t *testing.T) {
	each(t, func(r *rig) {
		c, m := r.newCounter(), must(r.wrap(r.newTexture(clgl.Texture2D, rgba8, 0, 2, 2)))
		k := r.kernel("gradient2")
		for range 2 {
			fails(r, c.addOne(), clgl.ErrNotAcquired, "argument 1", "buffer")
			fails(r, c.b.Read(r.Context(), r.q, make([]int32, 9)), clgl.ErrNotAcquired)
			fails(r, errOf(must(c.b.Slice(1, 2)).Fill(r.q, 7)), clgl.ErrNotAcquired)
			fails(r, r.acquire(func() error { return r.q.Launch(k, cl.Range(2, 2), m) }, c.b), clgl.ErrNotAcquired, "texture")
		}
		c.startsAt(0)
	})
}

func TestWrongAcquires(t *testing.T) {
	each(t, func(r *rig) {
		c, other := r.newCounter(), r.open(clgl.Auto)
		closed, closedQueue := r.newCounter().b, must(r.c.NewQueue(r.q.Device()))
		check(r, errors.Join(closed.Close(), closedQueue.Close()))
		ended, cancel := context.WithCancel(r.Context())
		cancel()
		fails(r, r.acquire(c.addOne, c.b, cltest.Buffer(r.T, r.c.Context, []int32{1})), "object 2", "does not wrap")
		fails(r, r.acquire(c.addOne, c.b, nil), "object 2")
		fails(r, r.acquire(c.addOne, (*cl.Image[byte])(nil)), "nil image")
		fails(r, r.acquire(c.addOne, c.b, closed), cl.ErrClosed)
		fails(r, r.acquire(c.addOne, must(c.b.Slice(0, 3))), "view")
		fails(r, r.acquire(c.addOne, must(cl.Cast[uint32](c.b))), "view")
		fails(r, r.acquire(nil, c.b), "nil")
		fails(r, other.acquire(c.addOne, c.b), "another context")
		fails(r, r.c.Acquire(r.Context(), other.q, c.addOne, c.b), "another context")
		fails(r, r.c.Acquire(r.Context(), nil, c.addOne, c.b), "nil")
		fails(r, r.c.Acquire(r.Context(), closedQueue, c.addOne, c.b), cl.ErrClosed)
		fails(r, r.c.Acquire(ended, r.q, c.addOne, c.b), context.Canceled)
		fails(r, r.acquire(func() error { return r.acquire(c.addOne, c.b) }, c.b), "acquired already")
		check(r, r.acquire(c.addOne, c.b))
		c.startsAt(1)
	})
}

func TestObjectChangedByOpenGL(t *testing.T) {
	withGL(t, func(r *rig) {
		r = r.open(clgl.Copied) // a driver that shares need not survive this
		grown, deleted, inside := r.newCounter(), r.newCounter(), r.newCounter()
		r.setBuffer(grown.name, count(1000, 0))
		fails(r, r.acquire(grown.addOne, grown.b), "wrapped again", raw.INVALID_GL_OBJECT)
		r.deleteBuffer(deleted.name)
		fails(r, r.acquire(deleted.addOne, deleted.b), raw.INVALID_GL_OBJECT)
		fails(r, r.acquire(func() error { r.setBuffer(inside.name, count(2, 7)); return nil }, inside.b), "release", "wrapped again")
		testenv.Equal(r, r.bufferData(inside.name, 2), count(2, 7))
	})
}

func TestReleaseFollowsFailure(t *testing.T) {
	each(t, func(r *rig) {
		c, mine := r.newCounter(), errors.New("mine")
		if err := r.acquire(func() error { check(r, c.add(1)); return mine }, c.b); err != mine { //nolint:errorlint // it is not wrapped
			r.Fatalf("got %v", err)
		}
		c.startsAt(1)

		func() {
			defer func() {
				if p := recover(); p != "up" {
					r.Fatalf("recovered %v", p)
				}
			}()
			_ = r.acquire(func() error { check(r, c.add(1)); panic("up") }, c.b)
		}()
		c.startsAt(2)

		fails(r, r.acquire(func() error {
			gate := must(r.c.NewUserEvent())
			return errors.Join(c.add(1), c.add(100, gate.Event), gate.Fail(mine))
		}, c.b), "clgl: release", mine)
		c.startsAt(3)

		fails(r, c.addOne(), clgl.ErrNotAcquired)
		check(r, r.acquire(c.addOne, c.b))
		c.startsAt(4)
	})
}

func TestReleaseWaitsForHeldCommands(t *testing.T) {
	each(t, func(r *rig) {
		c := r.newCounter()
		for i, options := range []cl.QueueOption{0, cl.OutOfOrder} {
			if !cl.WithQueues(options)(r.q.Device()) {
				continue
			}
			r.q = must(r.c.NewQueue(r.q.Device(), options))
			gate := must(r.c.NewUserEvent())
			check(r, r.acquire(func() error {
				time.AfterFunc(20*time.Millisecond, func() { _ = gate.Complete() })
				return c.add(1, gate.Event)
			}, c.b))
			c.startsAt(int32(i + 1))
		}
	})
}

func TestDeadlineLeavesTheObjectsUsable(t *testing.T) {
	each(t, func(r *rig) {
		c, gate := r.newCounter(), must(r.c.NewUserEvent())
		briefly := func(q *cl.Queue, f func() error) error {
			ctx, cancel := context.WithTimeout(r.Context(), 100*time.Millisecond)
			defer cancel()
			return r.c.Acquire(ctx, q, f, c.b)
		}
		check(r, r.acquire(nothing, c.b))
		fails(r, briefly(r.q, func() error { return c.add(0, gate.Event) }), "release", context.DeadlineExceeded)
		fails(r, c.addOne(), clgl.ErrNotAcquired)
		fails(r, briefly(must(r.c.NewQueue(r.q.Device())), c.addOne), "acquire", context.DeadlineExceeded)
		check(r, gate.Complete())
		check(r, r.acquire(c.addOne, c.b))
		c.startsAt(1)
	})
}

// cancelled leaves the counter lent, with a launch that waits for the returned event.
func (c counter) cancelled() *cl.UserEvent {
	ctx, cancel := context.WithCancel(c.Context())
	defer cancel()
	gate := must(c.c.NewUserEvent())
	fails(c, c.c.Acquire(ctx, c.q, func() error { defer cancel(); return c.add(0, gate.Event) }, c.b), context.Canceled)
	return gate
}

func TestEveryWayOfClosingGivesObjectsBack(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for name, closeLent := range map[string]func(counter){
		"Close":    func(c counter) { defer runtime.KeepAlive(c.cancelled()); check(c, c.c.Close()) },
		"Shutdown": func(c counter) { defer runtime.KeepAlive(c.cancelled()); _ = c.c.Shutdown(ended) },
		"embedded": func(c counter) { defer runtime.KeepAlive(c.cancelled()); check(c, c.c.Context.Close()) },
		"wrapper":  func(c counter) { check(c, errors.Join(c.cancelled().Complete(), c.b.Close())) },
		"inside": func(c counter) {
			ctx, cancel := context.WithCancel(c.Context())
			defer cancel()
			fails(c, c.c.Acquire(ctx, c.q, func() error { cancel(); return c.c.Close() }, c.b), cl.ErrClosed)
		},
		"refused twice": func(c counter) {
			var releases atomic.Int32
			intercept(c.T, func(call testdriver.Call) uintptr {
				if call.Name == "clEnqueueReleaseGLObjects" && releases.Add(1) <= 2 {
					return call.Fail(raw.OUT_OF_RESOURCES)
				}
				return call.Forward()
			})
			if err := c.acquire(nothing, c.b); c.c.Mode() == clgl.Shared {
				fails(c, err, "release")
			}
			check(c, c.c.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(r *rig) {
				c, released := r.newCounter(), make(chan bool, 1)
				check(r, errors.Join(c.b.OnRelease(func() { released <- true }), r.acquire(c.addOne, c.b)))
				closeLent(c)
				if !testenv.Eventually(func() bool { r.c.FreeScratch(); return len(released) > 0 }) {
					r.Fatal("the buffer was never freed")
				}
				c.startsAt(1)
			})
		})
	}
}

func TestNewWrapperFollowsACancelledAcquire(t *testing.T) {
	each(t, func(r *rig) {
		c := r.newCounter()
		check(r, errors.Join(c.cancelled().Complete(), r.q.Finish(r.Context()), c.b.Close()))
		c.b = must(clgl.Buffer[int32](r.c, c.name))
		check(r, errors.Join(r.acquire(c.addOne, c.b), r.c.Close()))
		c.startsAt(1)
	})
}

func TestCollectorGivesBackWhatIsStillLent(t *testing.T) {
	withGL(t, func(r *rig) {
		name, released, c := r.newBuffer(count(9, 0)), make(chan bool, 1), must(clgl.Open(clgl.Auto))
		b, gate := must(clgl.Buffer[int32](c, name)), must(c.NewUserEvent())
		check(r, b.OnRelease(func() { released <- true }))
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		fill := func() error { defer cancel(); return errOf(b.Fill(c.Queue(), 1, gate.Event)) }
		fails(r, c.Acquire(ctx, c.Queue(), fill, b), context.Canceled)
		runtime.KeepAlive(gate)
		if !testenv.Eventually(func() bool { return len(released) > 0 && len(testdriver.Live()) == 0 }) {
			r.Fatal("these were not freed:", testdriver.Live())
		}
		testenv.Equal(r, r.bufferData(name, 9), count(9, 0))
	})
}

func TestClosingInsideAcquire(t *testing.T) {
	each(t, func(r *rig) {
		k := r.kernel("plus")
		for _, closer := range []func(c counter) error{
			func(c counter) error { return c.b.Close() },
			func(c counter) error { return c.q.Close() },
			func(c counter) error { return c.c.Close() },
		} {
			c := r.open(clgl.Auto).newCounter()
			if err := c.acquire(func() error { return closer(c) }, c.b); err != nil { // a shared buffer needs no copy
				fails(r, err, cl.ErrClosed)
			}
			c.startsAt(0)
			r.launch(k, cl.Range(9), must(clgl.Buffer[int32](r.c, c.name)), 1)
			c.startsAt(1)
		}
	})
}

func TestQueueClosedInsideAcquireEndsItsCommandsFirst(t *testing.T) {
	each(t, func(r *rig) {
		for _, cancelled := range []bool{false, true} {
			r.q = must(r.c.NewQueue(r.q.Device()))
			c, gate := r.newCounter(), must(r.c.NewUserEvent())
			ctx, cancel := context.WithCancel(r.Context())
			var fill *cl.Event
			err := r.c.Acquire(ctx, r.q, func() error {
				fill = must(c.b.Fill(r.q, 7, gate.Event))
				time.AfterFunc(20*time.Millisecond, func() { _ = gate.Complete() })
				if cancelled {
					cancel()
				}
				return r.q.Close()
			}, c.b)
			if cancel(); cancelled {
				fails(r, err, context.Canceled)
				check(r, r.c.Acquire(r.Context(), r.c.Queue(), nothing, c.b))
			} else {
				fails(r, err, cl.ErrClosed)
			}
			if fill.Status() != cl.Complete {
				r.Errorf("cancelled %v: OpenGL has the buffer back during the %v", cancelled, fill)
			}
		}
	})
}

func TestDriverFailsToAcquire(t *testing.T) {
	each(t, func(r *rig) {
		c := r.newCounter()
		intercept(r.T, func(call testdriver.Call) uintptr {
			switch call.Name {
			case "clEnqueueAcquireGLObjects":
				return call.Fail(raw.OUT_OF_RESOURCES)
			case "glMapBufferRange":
				return 0
			}
			return call.Forward()
		})
		fails(r, r.acquire(c.addOne, c.b), "clgl: acquire")
		fails(r, c.addOne(), clgl.ErrNotAcquired)
		intercept(r.T, forward)
		check(r, r.acquire(c.addOne, c.b))
		c.startsAt(1)
	})
}

func TestCopiesOnlyWhatTheAccessNeeds(t *testing.T) {
	each(t, func(r *rig) {
		for access, want := range map[cl.MemOption][2]int{0: {1, 1}, cl.ReadOnly: {1, 0}, cl.WriteOnly: {0, 1}} {
			m := must(r.wrap(r.newTexture(clgl.Texture2D, rgba8, 0, 4, 4), access))
			check(r, r.acquire(nothing, m))
			calls := record(r.T)
			check(r, r.acquire(nothing, m))
			driver := 0
			if r.c.Mode() == clgl.Shared {
				if driver, want = 2, [2]int{}; pretending {
					want = [2]int{1, 1} // those of the test driver
				}
			}
			got := [2]int{calls("glGetTexImage"), calls("glTexSubImage2D")}
			if n := calls("clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects"); got != want || n != driver {
				r.Errorf("access %#x: %v copies there and back, want %v; %d calls for sharing, want %d", access, got, want, n, driver)
			}
		}
	})
}

func TestWriteOnlyKeepsTheElementsThatAreLeftAlone(t *testing.T) {
	each(t, func(r *rig) {
		c := r.newCounter(cl.WriteOnly)
		check(r, r.acquire(func() error { return errOf(must(c.b.Slice(0, 2)).Fill(r.q, 9)) }, c.b))
		testenv.Equal(r, r.bufferData(c.name, 4), []int32{9, 9, 2, 3})
	})
}

func TestFramesAllocateNoPixels(t *testing.T) {
	withGL(t, func(r *rig) {
		r = r.open(clgl.Copied)
		const side, frames = 256, 8
		objects := []cl.AnyMemory{
			must(r.wrap(r.newTexture(clgl.Texture2D, rgba8, 0, side, side))),
			must(r.wrap(r.newRenderbuffer(rgba8, 0, side, side+1))),
			must(r.wrap(r.newRenderbuffer(rgba8, 0, side+1, side))),
			must(clgl.Buffer[int32](r.c, r.newBuffer(count(side*side+1, 0)))),
		}
		for range 3 {
			check(r, r.acquire(nothing, objects...))
		}
		calls := record(r.T)
		for range frames {
			check(r, r.acquire(nothing, objects...))
		}
		if n := calls("glBufferData", "glTexImage2D", "clCreateImage"); n > 0 {
			r.Errorf("%d allocations by the drivers", n)
		}

		large := must(r.wrap(r.newTexture(clgl.Texture2D, rgba8, 0, 4*side, 4*side)))
		check(r, r.acquire(nothing, large))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		check(r, r.acquire(nothing, large))
		runtime.ReadMemStats(&after)
		if n := int(after.TotalAlloc - before.TotalAlloc); n > large.Len()/8 {
			r.Errorf("a frame of %d bytes allocated %d", large.Len(), n)
		}
	})
}
