package box

import (
	"bytes"
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func TestPartsCoverABoxOnce(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		unit, side := rapid.IntRange(1, 4).Draw(t, "unit"), rapid.IntRange(1, 9)
		size, limit := Size{unit * side.Draw(t, "x"), side.Draw(t, "y"), side.Draw(t, "z")}, rapid.IntRange(unit, 400).Draw(t, "limit")
		gaps := Pitch{size[0] + 3, (size[0] + 3) * (size[1] + 1)}
		src, dst, want := make([]byte, gaps.Span(size)), make([]byte, size.Bytes()), make([]byte, size.Bytes())
		for i := range want {
			want[i] = byte(i%255 + 1)
			src[gaps.Offset(Size{i % size[0], i / size[0] % size[1], i / size[0] / size[1]})] = want[i]
		}
		split, total := size.Split(limit, unit), 0
		for i := range split.Len() {
			p := split.Part(i)
			if total += p.Size.Bytes(); p.Size.Bytes() > limit || p.At[0]%unit != 0 {
				t.Fatalf("got the part %v", p)
			}
			Copy(dst[size.Tight().Offset(p.At):], size.Tight(), src[gaps.Offset(p.At):], gaps, p.Size)
		}
		if total != size.Bytes() || !bytes.Equal(dst, want) {
			t.Fatalf("%d bytes were copied: %v", total, dst)
		}
	})
}
