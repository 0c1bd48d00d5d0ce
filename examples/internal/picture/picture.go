// Package picture reads and writes image files for the examples.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"io"
	"os"
	"slices"

	"github.com/kovidgoyal/imaging"

	"github.com/gocl/gocl/internal/atomicfile"
)

// MaxPixels is the limit on a picture that Open reads.
const MaxPixels = 1 << 30

// ErrTooLarge reports a picture with more pixels than the limit.
var ErrTooLarge = errors.New("the picture is too large")

// Open reads a picture, turned the way that its EXIF data says.
func Open(path string) (image.Image, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := Decode(f, MaxPixels)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Decode is like Open. It refuses a picture of more than maxPixels before it makes room for one.
func Decode(r io.Reader, maxPixels int) (image.Image, error) {
	var seen bytes.Buffer
	config, format, err := image.DecodeConfig(io.TeeReader(r, &seen))
	switch {
	case errors.Is(err, image.ErrFormat) || err == nil && !slices.Contains([]string{"png", "apng", "jpeg", "gif"}, format):
		return nil, errors.New("not a PNG, JPEG or GIF image")
	case err != nil:
		return nil, fmt.Errorf("cannot read the image: %w", err)
	case config.Width > 0 && config.Height > maxPixels/config.Width:
		return nil, fmt.Errorf("%w: %d×%d is more than %d pixels", ErrTooLarge, config.Width, config.Height, maxPixels)
	}
	if _, err := seen.ReadFrom(r); err != nil {
		return nil, err
	}
	// Of an animation only the first frame is wanted, and imaging would decode them all.
	var m image.Image
	switch {
	case format == "gif":
		m, err = gif.Decode(&seen)
	case format != "jpeg" && bytes.Contains(seen.Bytes(), []byte("acTL")):
		m, err = png.Decode(&seen)
	default:
		m, err = imaging.Decode(&seen, imaging.Backends(imaging.GO_IMAGE), imaging.ColorSpace(imaging.NO_CHANGE_OF_COLORSPACE))
	}
	if err != nil {
		return nil, fmt.Errorf("the %s image is cut short or damaged: %w", format, err)
	}
	return m, nil
}

// Save writes a picture in the format that the file's extension names. It replaces the file whole or
// not at all.
func Save(path string, m image.Image) error {
	format, err := imaging.FormatFromFilename(path)
	if err != nil {
		return fmt.Errorf("%s: want a name that ends in .png, .jpg or .gif", path)
	}
	return atomicfile.Write(path, 0o666, func(w io.Writer) error {
		return imaging.Encode(w, m, format, imaging.PNGCompressionLevel(png.BestSpeed))
	})
}
