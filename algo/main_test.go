package algo_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	check = testenv.Check
	fails = testenv.Fails
)

func must[T any](v T, err error) T { return testenv.Must(v, err) }

func isSimulator(c *cl.Context) bool { return c.Devices()[0].Platform().Name() == "Oclgrind" }

// onEachPath runs a test on each device, in each way that the kernels can run there.
func onEachPath(t *testing.T, test func(t *testing.T, c *cl.Context)) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		for _, path := range algo.Paths(c) {
			if only := os.Getenv("GOCL_TEST_PATH"); only == "" || only == path {
				t.Run(path, func(t *testing.T) {
					// PoCL 7's default way to run a work-group on a CPU miscompiles the scans of tiles, which
					// only these tests give it. Its other way, and every other driver, gets them right.
					if path != "cpu" && strings.Contains(c.Devices()[0].Platform().Info().Version, "PoCL 7") {
						t.Setenv("POCL_WORK_GROUP_METHOD", "cbs")
					}
					algo.Force(c, path)
					test(t, c)
				})
			}
		}
	})
}

// property checks f on fewer inputs on a simulator, which is a thousand times slower.
func property(t *testing.T, c *cl.Context, f func(*rapid.T)) {
	checks := flag.Lookup("rapid.checks").Value
	defer checks.Set(checks.String()) //nolint:errcheck // it was valid
	runs := "40"
	if isSimulator(c) {
		runs = "3"
	}
	check(t, checks.Set(runs))
	rapid.Check(t, f)
}

// drawLength returns a length near a multiple of a tile or a chunk.
func drawLength[T any](t *rapid.T, c *cl.Context) int {
	edge, most := rapid.SampledFrom(algo.Edges(c, binary.Size(*new(T)))).Draw(t, "edge"), 11
	if isSimulator(c) {
		edge, most = min(edge, 2048), 1
	}
	multiple := rapid.SampledFrom([]int{1, 2, 0, 3, 9, 11}).Draw(t, "multiple")
	return max(0, edge*min(multiple, most)+rapid.SampledFrom([]int{1, 0, -1, 2, -3, 77}).Draw(t, "extra"))
}

func encode[T any](s []T) []byte { return must(binary.Append(nil, binary.LittleEndian, s)) }

// drawValues returns elements of any bits, or of a few values, with the awkward ones among them.
func drawValues[T algo.Number](t *rapid.T, n int) []T {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	size := 8 * binary.Size(T(0))
	sign, infinity := uint64(1)<<(size-1), map[int]uint64{32: 0x7f800000, 64: 0x7ff << 52}[size]
	awkward := []uint64{0, sign, 1, sign - 1, sign + 1, math.MaxUint64, infinity, sign | infinity, infinity + 1, infinity | infinity>>1}
	pool := awkward[:rapid.SampledFrom([]int{len(awkward), 1, 2, 5}).Draw(t, "awkward")]
	share := rapid.SampledFrom([]float64{0.1, 0, 1}).Draw(t, "share")
	bits := make([]byte, 0, n*size/8+8)
	for range n {
		word := r.Uint64()
		if r.Float64() < share {
			word = pool[r.IntN(len(pool))]
		}
		bits = binary.LittleEndian.AppendUint64(bits, word)[:len(bits)+size/8]
	}
	values := make([]T, n)
	must(binary.Decode(bits, binary.LittleEndian, values))
	return values
}

// A framed is a view with elements on both sides, which must never change.
type framed[T any] struct {
	*cl.Buffer[T]
	whole *cl.Buffer[T]
	frame []T
}

func frame[T any](t *rapid.T, c *cl.Context, values []T) framed[T] {
	at := rapid.SampledFrom([]int{0, 1, 4, 7}).Draw(t, "offset")
	all := make([]T, at+len(values)+5)
	must(binary.Decode(bytes.Repeat([]byte{0x5a}, binary.Size(all)), binary.LittleEndian, all))
	copy(all[at:], values)
	whole := must(cl.BufferOf(c, all))
	t.Cleanup(func() { check(t, whole.Close()) })
	return framed[T]{must(whole.Slice(at, at+len(values))), whole, all}
}

func (f framed[T]) read(t *rapid.T) []T {
	got := make([]T, f.whole.Len())
	check(t, f.whole.Read(t.Context(), f.Context().Queue(), got))
	return got
}

// holds compares bit for bit.
func (f framed[T]) holds(t *rapid.T, want []T) {
	t.Helper()
	all := slices.Clone(f.frame)
	copy(all[f.Offset():], want)
	if got := f.read(t); !bytes.Equal(encode(got), encode(all)) {
		for i := range got {
			if !bytes.Equal(encode(got[i:i+1]), encode(all[i:i+1])) {
				t.Fatalf("element %d of %d is %v, want %v", i-f.Offset(), f.Len(), got[i], all[i])
			}
		}
	}
}
