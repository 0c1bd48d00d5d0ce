package bandwidth

import (
	"bytes"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
	"github.com/gocl/gocl/internal/testdriver"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEveryKindOfTransfer(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		for kind := range 4 {
			config, steps := Config{Sizes: []Size{1, 5000, 5*MiB + 3}, Pinned: kind&1 != 0, Mapped: kind&2 != 0}, 0
			results, err := Run(t.Context(), c, config, func() { steps++ })
			testenv.Check(t, err)
			testenv.Equal(t, []int{len(results), steps}, []int{3, 3 * len(Series)})
			for i, r := range results {
				if rates := r.Rates(); r.Bytes != config.Sizes[i] || slices.Min(rates[:]) <= 0 {
					t.Errorf("%+v gives %+v", config, r)
				}
			}
		}
	})
}

func TestWrongDataIsAnError(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		testdriver.Override(t, func(call testdriver.Call) uintptr {
			if call.Name == "clEnqueueCopyBuffer" {
				call.Args[5]-- // it leaves out the last byte
			}
			return call.Forward()
		})
		_, err := Run(t.Context(), c, Config{Sizes: []Size{8 * KiB}}, func() {})
		testenv.Fails(t, err, "8 KiB, device to device: the data that arrived differs")
	})
}

func TestTypical(t *testing.T) {
	testenv.Equal(t, []time.Duration{typical([]time.Duration{90, 1, 2}), typical([]time.Duration{0, 9, 0})}, []time.Duration{2, 3})
}

func TestSizes(t *testing.T) {
	shmoo := Shmoo()
	if shmoo[0] != KiB || shmoo[len(shmoo)-1] != 64*MiB || !slices.IsSorted(shmoo) || len(slices.Compact(slices.Clone(shmoo))) != len(shmoo) {
		t.Errorf("the sweep is %v", shmoo)
	}
	rapid.Check(t, func(t *rapid.T) {
		draw := func() Size { return Size(rapid.IntRange(1, 5000).Draw(t, "size")) }
		start, length, step := draw(), draw()-1, draw()
		var want []Size
		for s := start; s <= start+length; s += step {
			want = append(want, s)
		}
		testenv.Equal(t, testenv.Must(Range(start, start+length, step)), want)
	})
}

// A size that is accepted is positive, and reads back from its own text.
func FuzzSize(f *testing.F) {
	for _, text := range []string{"4096", "32M", "1 gib", "7kB", "0", "-1", "1.5M", "9999999999999G"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s, again Size
		if s.Set(text) == nil && (s < 1 || again.Set(s.String()) != nil || again != s) {
			t.Errorf("%q gives %d, then %d", text, s, again)
		}
	})
}

func TestChart(t *testing.T) {
	for _, sizes := range [][]Size{{MiB}, {KiB, 2 * KiB}, Shmoo()} {
		var results []Result
		for _, size := range sizes {
			results = append(results, Result{size, 1, 2, 3, 4, 5})
		}
		var svg, picture bytes.Buffer
		testenv.Check(t, Chart(&svg, "svg", "a <b> & c", results))
		for _, want := range append(Series[:], "a &lt;b&gt; &amp; c", fmt.Sprint(sizes[len(sizes)-1])) {
			if !strings.Contains(svg.String(), ">"+want+"<") {
				t.Errorf("the chart of %d sizes lacks %q", len(sizes), want)
			}
		}
		testenv.Check(t, Chart(&picture, "png", "", results))
		testenv.Check(t, testenv.Err(png.Decode(&picture)))
	}
}
