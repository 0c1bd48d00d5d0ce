package picture

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"runtime"
	"slices"
	"testing"
)

func TestLimitHoldsForAnimations(t *testing.T) {
	frame := image.NewPaletted(image.Rect(0, 0, 500, 500), color.Palette{color.White})
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &gif.GIF{Image: slices.Repeat([]*image.Paletted{frame}, 100), Delay: make([]int, 100)}); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m, err := Decode(bytes.NewReader(file.Bytes()), 500*500)
	if runtime.ReadMemStats(&after); err != nil || m.Bounds() != frame.Rect || after.TotalAlloc-before.TotalAlloc > 2<<20 {
		t.Errorf("got %v after %d bytes", err, after.TotalAlloc-before.TotalAlloc)
	}
	if _, err := Decode(&file, 500*500-1); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
