package half

import (
	"math"
	"testing"
)

func TestEveryHalf(t *testing.T) {
	if To(0x3c00) != 1 || To(0xfbff) != -65504 || To(1) != 0x1p-24 || !math.IsNaN(To(From(math.NaN()))) {
		t.Fatal("a known value is wrong")
	}
	for h := range uint16(infinity) {
		f, next := To(h), min(To(h+1), 65536)
		middle := (f + next) / 2
		got := [...]uint16{From(f), From(-f), From(math.Nextafter(middle, 0)), From(middle), From(math.Nextafter(middle, next))}
		if want := [...]uint16{h, h | signBit, h, h + h%2, h + 1}; got != want {
			t.Fatalf("around %v: got %x, want %x", f, got, want)
		}
	}
}
