package algo_test

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/algo"
	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/cltest"
)

func philox(block uint32, seed uint64) [4]uint32 {
	c, k0, k1 := [4]uint32{block}, uint32(seed), uint32(seed>>32)
	for range 10 {
		hi0, lo0 := bits.Mul32(0xD2511F53, c[0])
		hi1, lo1 := bits.Mul32(0xCD9E8D57, c[2])
		c, k0, k1 = [4]uint32{hi1 ^ c[1] ^ k0, lo1, hi0 ^ c[3] ^ k1, lo0}, k0+0x9E3779B9, k1+0xBB67AE85
	}
	return c
}

func testUniform[T algo.Number](t *testing.T, c *cl.Context, value func(bits uint64) T) {
	property(t, c, func(t *rapid.T) {
		want, seed := make([]T, drawLength[T](t, c)), rapid.Uint64().Draw(t, "seed")
		b := frame(t, c, want)
		for i := range want {
			if binary.Size(T(0)) == 4 {
				want[i] = value(uint64(philox(uint32(i/4), seed)[i%4]))
			} else {
				block := philox(uint32(i/2), seed)
				want[i] = value(uint64(block[i%2*2+1])<<32 | uint64(block[i%2*2]))
			}
		}
		check(t, algo.Uniform(t.Context(), c.Queue(), b.Buffer, seed))
		b.holds(t, want)
	})
}

func TestUniform(t *testing.T) {
	// The answer that the generator's authors publish for a counter and a key of zeros.
	if got := philox(0, 0); got != [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8} {
		t.Fatalf("the reference gives %x", got)
	}
	onEachPath(t, func(t *testing.T, c *cl.Context) {
		testUniform(t, c, func(bits uint64) int32 { return int32(bits) })
		testUniform(t, c, func(bits uint64) float32 { return float32(bits>>8) / (1 << 24) })
		testUniform(t, c, func(bits uint64) float64 { return float64(bits>>11) / (1 << 53) })
	})
}

func testNormal[T algo.Float](t *testing.T, c *cl.Context, tolerance float64) {
	normal, uniform := cltest.Buffer(t, c, make([]T, 4001)), cltest.Buffer(t, c, make([]T, 4002))
	check(t, errors.Join(algo.Normal(t.Context(), c.Queue(), normal, 5), algo.Uniform(t.Context(), c.Queue(), uniform, 5)))
	u, squares := cltest.Read(t, uniform), 0.0
	for i, got := range cltest.Read(t, normal) {
		want := math.Sqrt(-2*math.Log(1-float64(u[i&^1]))) * math.Cos(2*math.Pi*(float64(u[i|1])-float64(i%2)/4))
		if squares += want * want; math.Abs(float64(got)-want) > tolerance {
			t.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
	if variance := squares / 4001; math.Abs(variance-1) > 0.1 {
		t.Errorf("the variance is %v", variance)
	}
}

func TestNormal(t *testing.T) {
	cltest.Run(t, func(t *testing.T, c *cl.Context) {
		testNormal[float32](t, c, 1e-5)
		testNormal[float64](t, c, 1e-12)
	})
}
