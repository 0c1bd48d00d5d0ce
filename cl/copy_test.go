package cl_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
)

func TestCopiesAndFills(t *testing.T) {
	type triple [3]uint32
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const n = 5000
		for _, q := range []*cl.Queue{c.Queue(), newQueue(t, c, cl.OutOfOrder)} {
			models := [][]triple{make([]triple, n), make([]triple, n)}
			for i := range n {
				models[0][i], models[1][i] = triple{uint32(i)}, triple{1: uint32(i)}
			}
			buffers := []*cl.Buffer[triple]{cltest.Buffer(t, c, models[0]), cltest.Buffer(t, c, models[1])}
			rapid.Check(t, func(t *rapid.T) {
				size := rapid.IntRange(0, n).Draw(t, "size")
				pick := func() (*cl.Buffer[triple], []triple) {
					i, at := rapid.IntRange(0, 1).Draw(t, "buffer"), rapid.IntRange(0, n-size).Draw(t, "at")
					return must(buffers[i].Slice(at, at+size)), models[i][at:][:size]
				}
				dst, dstModel := pick()
				if rapid.Bool().Draw(t, "fill") {
					v := rapid.SampledFrom([]triple{{}, {7, 7, 7}, {1, 2, 3}, {0x01020102, 0x01020102, 0x01020102}}).Draw(t, "value")
					must(dst.Fill(q, v))
					copy(dstModel, slices.Repeat([]triple{v}, size))
				} else {
					src, srcModel := pick()
					must(dst.CopyFrom(q, src))
					copy(dstModel, srcModel)
				}
				for i, b := range buffers {
					got := make([]triple, n)
					check(t, b.Read(t.Context(), q, got))
					equal(t, got, models[i])
				}
			})
		}
		wide, v := zeros[[40]int64](t, c, 3), [40]int64{1, 39: 2}
		must(must(wide.Slice(1, 3)).Fill(c.Queue(), v))
		equal(t, cltest.Read(t, wide), [][40]int64{{}, v, v})
		fails(t, errOf(wide.CopyFrom(c.Queue(), must(wide.Slice(0, 1)))), "source has 1 elements and the destination has 3")
	})
}

// drawBox returns a box of a size, and the index of each of its elements.
func drawBox(t *rapid.T, size []int) (cl.Box, []int) {
	full, at := [3]int{1, 1, 1}, make([]int, 3)
	copy(full[:], size)
	for d := range size {
		at[d] = rapid.IntRange(0, 2).Draw(t, "at")
	}
	row := at[0] + full[0] + rapid.IntRange(0, 3).Draw(t, "row gap")
	plane := row * (at[1] + full[1] + rapid.IntRange(0, 1).Draw(t, "plane gap"))
	var indexes []int
	for i := range full[0] * full[1] * full[2] {
		indexes = append(indexes, at[0]+i%full[0]+(at[1]+i/full[0]%full[1])*row+(at[2]+i/full[0]/full[1])*plane)
	}
	return cl.Rect(size...).At(at...).Pitch(row, plane), indexes
}

func TestRectangles(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const n = 800
		q, whole, model := c.Queue(), cltest.Buffer(t, c, iota32(n+3)), iota32(n + 3)[3:]
		b, otherModel := must(whole.Slice(3, n+3)), series[int32](n, func(i int) int { return -i })
		other := cltest.Buffer(t, c, otherModel)
		rapid.Check(t, func(t *rapid.T) {
			size := rapid.SliceOfN(rapid.IntRange(1, 5), 1, 3).Draw(t, "size")
			to, toIndexes := drawBox(t, size)
			from, fromIndexes := drawBox(t, size)
			move := func(dst, src []int32) {
				src = slices.Clone(src)
				for i := range toIndexes {
					dst[toIndexes[i]] = src[fromIndexes[i]]
				}
			}
			host, want := slices.Clone(otherModel), slices.Clone(otherModel)
			switch rapid.IntRange(0, 5).Draw(t, "operation") {
			case 0:
				check(t, b.ReadRect(t.Context(), q, host, to, from))
				move(want, model)
			case 1:
				must(b.ReadRectAsync(q, host, to, from))
				move(want, model)
			case 2:
				check(t, b.WriteRect(t.Context(), q, host, to, from))
				move(model, host)
			case 3:
				must(b.WriteRectAsync(q, host, to, from))
				move(model, host)
			case 4:
				must(b.CopyRect(q, other, to, from))
				move(model, otherModel)
			case 5:
				must(b.CopyRect(q, b, to, from))
				move(model, model)
			}
			got := make([]int32, n)
			check(t, b.Read(t.Context(), q, got))
			equal(t, got, model)
			equal(t, host, want)
		})
		for want, from := range map[string]cl.Box{
			"reaches past": cl.Rect(2, 2).At(0, 399).Pitch(2), "past the 800": cl.Rect(2, 2).Pitch(math.MaxInt), "that it is in": cl.Rect(2, 2).At(0, 0, 1<<62),
			"does not fit rows": cl.Rect(2, 2).At(1), "planes of 9": cl.Rect(2, 2).At(0, 0, 1).Pitch(4, 9),
			"differ in size": cl.Rect(4), "negative": cl.Rect(2, 2).At(-1), "with Rect": {},
		} {
			fails(t, b.ReadRect(t.Context(), q, make([]int32, 4), cl.Rect(2, 2), from), "read buffer", want)
		}
	})
}

func TestLargeRectangles(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		const width, height, row = 3001, 1500, 3100
		src, b, r := noise(width*height, 0), zeros[byte](t, c, row*(height+2)), cl.Rect(width, height/3, 3)
		placed := r.At(7, 0, 0).Pitch(row, row*height/3)
		check(t, b.WriteRect(t.Context(), c.Queue(), src, placed, r))
		want, back := make([]byte, b.Len()), make([]byte, len(src))
		for y := range height {
			copy(want[y*row+7:], src[y*width:][:width])
		}
		equal(t, cltest.Read(t, b), want)
		check(t, b.ReadRect(t.Context(), c.Queue(), back, r, placed))
		equal(t, back, src)
	})
}
