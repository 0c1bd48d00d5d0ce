package ctype

import (
	"flag"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/internal/half"
)

func TestIntegersFitExactlyOrNotAtAll(t *testing.T) {
	check(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Int64().Draw(t, "v") >> rapid.IntRange(0, 63).Draw(t, "shift")
		exact := func(f float64) bool { return big.NewFloat(f).Cmp(new(big.Float).SetInt64(v)) == 0 }
		for kind, want := range map[Kind]struct {
			bits uint64
			ok   bool
		}{
			Char: {uint64(uint8(v)), int64(int8(v)) == v}, UChar: {uint64(uint8(v)), int64(uint8(v)) == v},
			Short: {uint64(uint16(v)), int64(int16(v)) == v}, UShort: {uint64(uint16(v)), int64(uint16(v)) == v},
			Int: {uint64(uint32(v)), int64(int32(v)) == v}, UInt: {uint64(uint32(v)), int64(uint32(v)) == v},
			Long: {uint64(v), true}, ULong: {uint64(v), v >= 0},
			Half:   {uint64(half.From(float64(v))), exact(half.To(half.From(float64(v))))},
			Float:  {uint64(math.Float32bits(float32(v))), exact(float64(float32(v)))},
			Double: {math.Float64bits(float64(v)), exact(float64(v))},
		} {
			if bits, ok := FromInt(v, kind); ok != want.ok || ok && bits != want.bits {
				t.Fatalf("%d as %v: got %x, %v; want %v", v, kind, bits, ok, want)
			}
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func FuzzTypeText(f *testing.F) {
	for _, text := range []string{"float3", "struct 32 16", "opaque", "image2d_t", "struct -1 0", "unsigned int"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second Type
		if first.UnmarshalText([]byte(text)) != nil {
			return
		}
		again, _ := first.MarshalText()
		if check(t, second.UnmarshalText(again)); first != second || first.Size < 0 {
			t.Errorf("%q gives %+v, and then %+v", text, first, second)
		}
	})
}
