package main

import "testing"

func TestBandsCoverThePictureBySpeed(t *testing.T) {
	for _, speeds := range [][]float64{{0}, {0, 0, 0}, {300, 100}, {1e9, 5, 5}} {
		var all []*painter
		total := 0.0
		for _, speed := range speeds {
			all, total = append(all, &painter{speed: speed}), total+max(1, speed)
		}
		for height := 1; height < 1200; height++ {
			next := 0
			for _, p := range divide(all, height) {
				fair := int(float64(height) * max(1, p.speed) / total)
				if p.bottom != next || p.rows < 1 || max(p.rows-fair, fair-p.rows) > 16*len(all) {
					t.Fatalf("speeds %v, %d rows: a band has %d from %d", speeds, height, p.rows, p.bottom)
				}
				next += p.rows
			}
			if next != height {
				t.Fatalf("speeds %v: %d of %d rows are drawn", speeds, next, height)
			}
		}
	}
}
