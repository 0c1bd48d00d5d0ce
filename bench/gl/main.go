//go:build linux

// Gl times a 3840×2160 RGBA frame through package clgl: shared beside the same calls from C, and copied
// beside a read to a slice and an upload by hand. It needs cc, and Xvfb if there is no display.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/gltest"
)

var (
	//go:embed paint.cl
	source string
	//go:embed peer/frame.c
	peerSource []byte
)

const (
	width, height = 3840, 2160

	texture2D, minFilter, nearest = uintptr(clgl.Texture2D), 0x2801, 0x2600
	rgba8, rgba, unsignedByte     = 0x8058, 0x1908, 0x1401
)

func main() {
	flag.IntVar(&report.Rounds, "rounds", 15, "the number of turns of each trial")
	flag.Parse()
	report.Must(cl.Devices()) // before OpenGL, which can hide a driver
	report.Table("A 3840×2160 RGBA frame", "Device", "OpenGL", "Mode", "Peer", "Its time", "gocl", "Ratio", "Go heap a frame", "Target")
	for _, system := range []gltest.System{gltest.GLX, gltest.EGL} {
		gl := report.Must(gltest.New(system))
		if compare(gl, clgl.Auto) == clgl.Shared {
			compare(gl, clgl.Copied)
		}
		gl.Destroy()
	}
}

// A bench draws numbered frames into a texture.
type bench struct {
	ctx    context.Context
	gl     *gltest.Context
	c      *clgl.Context
	paint  *cl.Kernel
	image  *cl.Image[byte]
	pixels []byte
	frame  int
}

func compare(gl *gltest.Context, mode clgl.Mode) clgl.Mode {
	name := gl.Get("glGenTextures", 1)
	defer gltest.CallWith(gl, "glDeleteTextures", []uint32{name}, 1)
	gl.Call("glBindTexture", texture2D, uintptr(name))
	gl.Call("glTexParameteri", texture2D, minFilter, nearest)
	gl.Call("glTexStorage2D", texture2D, 1, rgba8, width, height)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	b := &bench{ctx: ctx, gl: gl, c: report.Must(clgl.Open(mode)), pixels: make([]byte, 4*width*height)}
	defer b.c.Close()
	b.paint = report.Must(report.Must(b.c.Build(ctx, source)).Kernel("paint"))
	b.image = report.Must(clgl.Texture[byte](b.c, clgl.Texture2D, name, 0, cl.WriteOnly))

	peerName, makePeer, limit := "by hand", b.byHand, 1.0
	if mode = clgl.ModeOf(b.image); mode == clgl.Shared {
		peerName, makePeer, limit = "C", b.inC, 1.1
	}
	peer, gocl := makePeer(), report.Timed(b.withClgl)
	t := report.Compare(peer, gocl)
	b.verify(peer)
	b.verify(gocl)
	ratio, heap := report.Ratio(t[1], t[0]), allocated(gocl)
	report.Row(b.c.Queue().Device().Name(), fmt.Sprint(gl.Renderer, ", ", gl.System), mode, peerName, t[0], t[1], ratio,
		report.Bytes(heap), fmt.Sprint(limit, ": ", report.Verdict(ratio <= limit && heap < len(b.pixels)/100)))
	return mode
}

func (b *bench) draw(image *cl.Image[byte]) error {
	b.frame++
	return b.c.Queue().Launch(b.paint, cl.Range(width, height), image, b.frame)
}

// withClgl ends, as the peers do, when the texture has the pixels.
func (b *bench) withClgl() {
	report.Check(b.c.Acquire(b.ctx, b.c.Queue(), func() error { return b.draw(b.image) }, b.image))
	if b.c.Mode() == clgl.Copied {
		b.gl.Finish()
	}
}

func (b *bench) byHand() report.Trial {
	image := report.Must(b.image.Like(cl.WriteOnly))
	return report.Timed(func() {
		report.Check(b.draw(image))
		report.Check(image.Read(b.ctx, b.c.Queue(), b.pixels))
		gltest.CallWith(b.gl, "glTexSubImage2D", b.pixels, texture2D, 0, 0, 0, width, height, rgba, unsignedByte)
		b.gl.Finish()
	})
}

func (b *bench) inC() report.Trial {
	dir := report.Must(os.MkdirTemp("", "gocl-peer-"))
	defer func() { report.Check(os.RemoveAll(dir)) }()
	file, library := filepath.Join(dir, "frame.c"), filepath.Join(dir, "frame.so")
	report.Check(os.WriteFile(file, peerSource, 0o600))
	if out, err := exec.Command("cc", "-O2", "-shared", "-fPIC", "-o", library, file, "-l:libOpenCL.so.1").CombinedOutput(); err != nil {
		log.Fatalf("cc: %v\n%s", err, out)
	}
	frames := &ffi.Proc{Name: "frames", Resolve: report.Must(ffi.Open("frames", library)).Symbol}
	glFinish := report.Must(report.Must(ffi.Open("glFinish", "libGL.so.1")).Symbol("glFinish"))
	queue, kernel, image := b.c.Queue().Raw(), report.Must(b.paint.Raw()), report.Must(b.image.Raw())
	return func(n int) time.Duration {
		start := time.Now()
		code := report.Must(frames.Call9(uintptr(queue), uintptr(kernel), uintptr(image), width, height, uintptr(b.frame+1), uintptr(b.frame+n), glFinish, 0))
		if b.frame += n; int32(code) != 0 {
			report.Check(raw.Code(code))
		}
		return time.Since(start)
	}
}

// verify checks every pixel of a frame, as OpenGL has it.
func (b *bench) verify(trial report.Trial) {
	trial(1)
	gltest.CallWith(b.gl, "glGetTexImage", b.pixels, texture2D, 0, rgba, unsignedByte)
	for i := range width * height {
		if [4]byte(b.pixels[4*i:]) != [4]byte{byte(i % width), byte(i / width), byte(b.frame), 255} {
			log.Fatalf("pixel %d of frame %d is %v", i, b.frame, b.pixels[4*i:][:4])
		}
	}
}

// allocated returns the bytes of Go's heap that a frame takes.
func allocated(trial report.Trial) int {
	const frames = 10
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	trial(frames)
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc-before.TotalAlloc) / frames
}
