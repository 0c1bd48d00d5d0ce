package algo

import "testing"

func TestBinsFitInLocalMemory(t *testing.T) {
	for _, p := range []path{cpu, portable} {
		for _, size := range []int{1 << 10, 4 << 10, 16 << 10, 32 << 10, 48 << 10} {
			d := device{path: p, localMemory: size}
			for bins := 1; bins <= d.localBins(); bins++ {
				if need := 4 * max((bins+1)*d.binCopies(bins+1), d.sliceWords()); need >= size {
					t.Fatalf("%+v: %d bins take %d bytes", d, bins, need)
				}
			}
		}
	}
}
