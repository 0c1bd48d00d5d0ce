package main

import (
	"bytes"
	"go/build"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocl/gocl/examples/internal/edges"
	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func filter(t *testing.T, file []byte) (*image.Gray, error) {
	in, out := filepath.Join(t.TempDir(), "é in"), filepath.Join(t.TempDir(), "out.PNG")
	testenv.Check(t, os.WriteFile(in, file, 0o600))
	testenv.Check(t, os.WriteFile(out, []byte("old"), 0o600))
	err := run(t.Context(), "", []string{in, out}, io.Discard)
	written := testenv.Must(os.ReadFile(out))
	if err != nil {
		testenv.Equal(t, written, []byte("old"))
		return nil, err
	}
	gray, _ := testenv.Must(png.Decode(bytes.NewReader(written))).(*image.Gray)
	return gray, nil
}

func encoded(m image.Image, encode func(io.Writer, image.Image) error) []byte {
	var file bytes.Buffer
	if err := encode(&file, m); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func asJPEG(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }

func TestKnownValues(t *testing.T) {
	m := image.NewNRGBA(image.Rect(0, 0, 5, 3))
	m.Set(2, 0, color.Gray{10})
	m.Set(4, 1, color.NRGBA{G: 255, A: 255}) // of luminance 150
	want := make([]byte, 15)
	copy(want[6:], []byte{14, 20, 255})
	testenv.Equal(t, testenv.Must(filter(t, encoded(m, png.Encode))).Pix, want)
	testenv.Equal(t, testenv.Must(filter(t, encoded(image.NewGray(image.Rect(0, 0, 1, 2)), png.Encode))).Pix, []byte{0, 0})
}

// Go's own test photographs are used where Go is installed, beside a drawing in each format.
func TestFormats(t *testing.T) {
	rings := testenv.Must(drawing("67x45"))
	files := [][]byte{encoded(rings, png.Encode), encoded(rings, asJPEG)}
	for _, name := range []string{"png", "gif", "jpeg", "progressive.jpeg", "q50.420.jpeg", "cmyk.jpeg"} {
		if file, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src/image/testdata/video-001."+name)); err == nil {
			files = append(files, file)
		}
	}
	for _, file := range files {
		decoded, format, err := image.Decode(bytes.NewReader(file))
		if format == "jpeg" {
			decoded, err = jpeg.Decode(bytes.NewReader(file))
		}
		testenv.Check(t, err)
		testenv.Equal(t, testenv.Must(filter(t, file)).Pix, edges.OnHost(edges.Luminance(decoded)).Pix)
		for _, cut := range []int{20, len(file) / 2, len(file) * 9 / 10} {
			testenv.Fails(t, testenv.Err(filter(t, file[:cut])), "é in")
		}
	}
	testenv.Fails(t, testenv.Err(filter(t, []byte("plain text"))), "not a PNG, JPEG or GIF")
	testenv.Fails(t, testenv.Err(filter(t, nil)), "not a PNG, JPEG or GIF")
	testenv.Fails(t, run(t.Context(), "", []string{"absent.png", "out.png"}, io.Discard), os.ErrNotExist)
}

func TestEXIFRotation(t *testing.T) {
	file := encoded(testenv.Must(drawing("40x24")), asJPEG)
	const turnRight = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	plain, turned := testenv.Must(filter(t, file)), testenv.Must(filter(t, slices.Concat(file[:2], []byte(turnRight), file[2:])))
	for i, v := range plain.Pix {
		if got := turned.GrayAt(23-i/40, i%40).Y; got != v || turned.Rect != image.Rect(0, 0, 24, 40) {
			t.Fatalf("pixel %d is %d in %v, want %d", i, got, turned.Rect, v)
		}
	}
}

func TestDrawing(t *testing.T) {
	var stdout strings.Builder
	testenv.Check(t, run(t.Context(), "64x48", []string{filepath.Join(t.TempDir(), "out.png")}, &stdout))
	for _, word := range []string{"device", "upload", "kernel", "download", "64×48"} {
		if !strings.Contains(stdout.String(), word) {
			t.Errorf("no %q in %q", word, stdout.String())
		}
	}
	testenv.Fails(t, run(t.Context(), "9x", []string{"out.png"}, &stdout), "WIDTHxHEIGHT")
}
