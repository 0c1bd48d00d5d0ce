// Package box does the arithmetic of transfers, which all move a box of rows and planes of bytes.
package box

import "math/bits"

// A Size is an extent or a position. It counts bytes, rows and planes.
type Size [3]int

// Bytes returns the number of bytes in a box.
func (s Size) Bytes() int { return s[0] * s[1] * s[2] }

// A Pitch is the distance in bytes between rows, and between planes.
type Pitch [2]int

// Tight returns the pitch of a box with no gaps.
func (s Size) Tight() Pitch { return Pitch{s[0], s[0] * s[1]} }

// Offset returns the distance of a position from the origin.
func (p Pitch) Offset(at Size) int { return at[0] + at[1]*p[0] + at[2]*p[1] }

// Span returns the distance from the first byte of a box to just past its last.
func (p Pitch) Span(s Size) int {
	if s.Bytes() == 0 {
		return 0
	}
	return p.Offset(Size{s[0], s[1] - 1, s[2] - 1})
}

// Product multiplies sizes. It fails if one is negative or the result overflows.
func Product(factors ...int) (int, bool) {
	product := uint64(1)
	for _, f := range factors {
		hi, lo := bits.Mul64(product, uint64(f))
		if f < 0 || hi != 0 || int(lo) < 0 {
			return 0, false
		}
		product = lo
	}
	return int(product), true
}

// A Part is a box within a larger one.
type Part struct{ At, Size Size }

// A Split cuts a box into parts: whole planes if they are small enough, or else whole rows, or else
// pieces of rows.
type Split struct{ whole, step, count Size }

// Split cuts s, which is not empty, into parts of at most limit bytes. Rows are cut at multiples of
// unit, which is no more than limit.
func (s Size) Split(limit, unit int) Split {
	step := Size{min(s[0], limit/unit*unit), 1, 1}
	if step[0] == s[0] {
		if step[1] = min(s[1], limit/s[0]); step[1] == s[1] {
			step[2] = min(s[2], limit/(s[0]*s[1]))
		}
	}
	split := Split{whole: s, step: step}
	for d := range s {
		split.count[d] = (s[d] + step[d] - 1) / step[d]
	}
	return split
}

// Len returns the number of parts.
func (s *Split) Len() int { return s.count.Bytes() }

// Part returns the i-th part.
func (s *Split) Part(i int) Part {
	var p Part
	for d := range s.whole {
		p.At[d] = i % s.count[d] * s.step[d]
		p.Size[d] = min(s.step[d], s.whole[d]-p.At[d])
		i /= s.count[d]
	}
	return p
}

// Copy copies a box that starts at src[0] to dst[0].
func Copy(dst []byte, dstPitch Pitch, src []byte, srcPitch Pitch, s Size) {
	if n := s.Bytes(); dstPitch.Span(s) == n && srcPitch.Span(s) == n {
		copy(dst[:n], src[:n])
		return
	}
	for z := range s[2] {
		for y := range s[1] {
			at := Size{0, y, z}
			copy(dst[dstPitch.Offset(at):][:s[0]], src[srcPitch.Offset(at):])
		}
	}
}

// Within returns p, whose place is counted from that of outer, with its place counted as outer's is.
func (p Part) Within(outer Part) Part {
	for d := range p.At {
		p.At[d] += outer.At[d]
	}
	return p
}
