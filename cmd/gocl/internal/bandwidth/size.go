package bandwidth

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Size is a number of bytes. It serves as a flag's value.
type Size int

// The units of a Size.
const (
	KiB Size = 1 << 10
	MiB Size = 1 << 20
	GiB Size = 1 << 30
)

// MaxSizes is the limit on the sizes in a range.
const MaxSizes = 10_000

var sizeText = regexp.MustCompile(`^(\d+) ?(?:([kmg])(?:i?b)?|b)?$`)

// Set reads a size such as 4096, 64K or 32MiB, in any letter case. Units are powers of 1024.
func (s *Size) Set(text string) error {
	m := sizeText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return errors.New("want a whole number of bytes, or of K, M or G, such as 4096 or 32M")
	}
	unit := map[string]Size{"": 1, "k": KiB, "m": MiB, "g": GiB}[m[2]]
	n, err := strconv.Atoi(m[1])
	if err != nil || n == 0 || Size(n) > math.MaxInt/unit {
		return fmt.Errorf("want from 1 to %d bytes", math.MaxInt)
	}
	*s = Size(n) * unit
	return nil
}

// Type names the value in a command's help.
func (s *Size) Type() string { return "size" }

// String uses the largest unit that is exact.
func (s Size) String() string {
	n, units := s, []string{"B", "KiB", "MiB", "GiB"}
	for n != 0 && n%KiB == 0 && len(units) > 1 {
		n, units = n/KiB, units[1:]
	}
	return fmt.Sprintf("%d %s", int(n), units[0])
}

// Range returns start and each step from it up to end.
func Range(start, end, increment Size) ([]Size, error) {
	if start < 1 || increment < 1 || end < start {
		return nil, fmt.Errorf("no sizes lie from %v to %v in steps of %v", start, end, increment)
	}
	steps := int((end - start) / increment)
	if steps >= MaxSizes {
		return nil, fmt.Errorf("the range has %d sizes, past the limit of %d", steps+1, MaxSizes)
	}
	sizes := make([]Size, steps+1)
	for i := range sizes {
		sizes[i] = start + Size(i)*increment
	}
	return sizes, nil
}

// Shmoo returns sizes from 1 KiB to 64 MiB, in steps that grow with them.
func Shmoo() []Size {
	sizes := []Size{KiB}
	for _, stage := range []struct{ step, upTo Size }{
		{KiB, 20 * KiB}, {2 * KiB, 50 * KiB}, {10 * KiB, 100 * KiB}, {100 * KiB, 1000 * KiB},
		{MiB, 16 * MiB}, {2 * MiB, 32 * MiB}, {4 * MiB, 64 * MiB},
	} {
		for s := (sizes[len(sizes)-1]/stage.step + 1) * stage.step; s <= stage.upTo; s += stage.step {
			sizes = append(sizes, s)
		}
	}
	return sizes
}
