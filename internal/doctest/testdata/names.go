// The names that the manual's fragments take for granted.
package doc

import (
	"context"
	"fmt"
	"image"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/clgl"
	"github.com/gocl/gocl/pool"
)

var (
	ctx           context.Context
	err           error
	t             *testing.T
	c             *cl.Context
	q, other      *cl.Queue
	k, add, wave  *cl.Kernel
	a, b, sum     *cl.Buffer[float32]
	keys, counts  *cl.Buffer[uint32]
	p             *pool.Pool[*pool.Kernels]
	source        string
	kernels       fs.FS
	xs, out       []float32
	chunks        [][]float32
	width, height int
	photo         image.Image
	vbo           uint32
	seconds       float32

	// Stands for an OpenGL package.
	gl struct {
		POINTS     uint32
		DrawArrays func(mode uint32, first, count int32)
	}
)

// Stands for what gocl gen writes.
type (
	Particle    struct{ Mass float32 }
	MoveKernels interface {
		AddOne(*cl.Queue, cl.Work, *cl.Buffer[Particle], float32, int32) error
	}
)

func LoadMoveKernels(context.Context, *cl.Context) (k MoveKernels, err error) { return }
