package cl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/box"
	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/query"
)

// An ImageKind is the dimensions of an image. The last one of an array counts its layers.
type ImageKind uint32

// The kinds of image. An Image1DBuffer is made by [ImageOver].
const (
	Image1D       ImageKind = raw.MEM_OBJECT_IMAGE1D
	Image1DArray  ImageKind = raw.MEM_OBJECT_IMAGE1D_ARRAY
	Image1DBuffer ImageKind = raw.MEM_OBJECT_IMAGE1D_BUFFER
	Image2D       ImageKind = raw.MEM_OBJECT_IMAGE2D
	Image2DArray  ImageKind = raw.MEM_OBJECT_IMAGE2D_ARRAY
	Image3D       ImageKind = raw.MEM_OBJECT_IMAGE3D
)

var imageKinds = map[ImageKind]struct {
	param ctype.Kind
	sizes []raw.ImageInfo
}{
	Image1D:       {ctype.Image1D, []raw.ImageInfo{raw.IMAGE_WIDTH}},
	Image1DArray:  {ctype.Image1DArray, []raw.ImageInfo{raw.IMAGE_WIDTH, raw.IMAGE_ARRAY_SIZE}},
	Image1DBuffer: {ctype.Image1DBuffer, []raw.ImageInfo{raw.IMAGE_WIDTH}},
	Image2D:       {ctype.Image2D, []raw.ImageInfo{raw.IMAGE_WIDTH, raw.IMAGE_HEIGHT}},
	Image2DArray:  {ctype.Image2DArray, []raw.ImageInfo{raw.IMAGE_WIDTH, raw.IMAGE_HEIGHT, raw.IMAGE_ARRAY_SIZE}},
	Image3D:       {ctype.Image3D, []raw.ImageInfo{raw.IMAGE_WIDTH, raw.IMAGE_HEIGHT, raw.IMAGE_DEPTH}},
}

// String returns the type's name in OpenCL C.
func (k ImageKind) String() string {
	if known, ok := imageKinds[k]; ok {
		return known.param.String()
	}
	return fmt.Sprintf("ImageKind(%#x)", uint32(k))
}

func (k ImageKind) limits(info *DeviceInfo) box.Size {
	switch k {
	case Image1DBuffer:
		return box.Size{info.ImageMaxBufferSize, 1, 1}
	case Image1DArray:
		return box.Size{info.Image2DMaxWidth, info.ImageMaxArraySize, 1}
	case Image3D:
		return box.Size{info.Image3DMaxWidth, info.Image3DMaxHeight, info.Image3DMaxDepth}
	default:
		return box.Size{info.Image2DMaxWidth, info.Image2DMaxHeight, max(1, info.ImageMaxArraySize)}
	}
}

// An imageLayout describes a whole image.
type imageLayout struct {
	kind          ImageKind
	param         ctype.Kind
	format        ImageFormat
	size          box.Size // in pixels
	pixel         int      // bytes
	premultiplied bool
}

func (l *imageLayout) bytes() box.Size { return box.Size{l.size[0] * l.pixel, l.size[1], l.size[2]} }

// driverPitch returns a host pitch as the driver takes it. The layers of a 1-D array are rows here,
// and slices there.
func (l *imageLayout) driverPitch(p box.Pitch) (row, slice uintptr) {
	switch l.kind {
	case Image1DArray:
		return uintptr(p[0]), uintptr(p[0])
	case Image2DArray, Image3D:
		return uintptr(p[0]), uintptr(p[1])
	case Image2D:
		return uintptr(p[0]), 0
	default:
		return 0, 0
	}
}

// pitchOf is the reverse of driverPitch, for a mapping of the given size.
func (l *imageLayout) pitchOf(row, slice uintptr, size box.Size) box.Pitch {
	if l.kind == Image1DArray {
		row, slice = cmp.Or(slice, row), 0
	}
	rowPitch := cmp.Or(int(row), size[0]) // some drivers give none for a single row
	return box.Pitch{rowPitch, cmp.Or(int(slice), rowPitch*size[1])}
}

func (c *core) checkLayout(l *imageLayout, options MemOption) error {
	formats, err := c.imageFormats(l.kind, options)
	if err != nil {
		return err
	}
	if !slices.Contains(formats, l.format) {
		return fmt.Errorf("%w: the context has no %v of the format %v: %w", ErrUnsupported, l.kind, l.format, raw.IMAGE_FORMAT_NOT_SUPPORTED)
	}
	for _, d := range c.devices {
		limits, dims := l.kind.limits(&d.info), len(imageKinds[l.kind].sizes)
		if l.size[0] > limits[0] || l.size[1] > limits[1] || l.size[2] > limits[2] {
			return fmt.Errorf("the size %v is past the device's limit of %v for an %v: %w", l.size[:dims], limits[:dims], l.kind, raw.INVALID_IMAGE_SIZE)
		}
	}
	_, err = c.budget.sizeOf("pixels", l.pixel, l.size[:]...)
	return err
}

// create makes the image, over a buffer or with contents if either is given.
func (l *imageLayout) create(c *core, flags raw.MemFlags, buffer raw.Mem, data []byte, pitch box.Pitch) (raw.Mem, error) {
	desc := raw.ImageDesc{ImageType: raw.MemObjectType(l.kind), MemObject: buffer}
	fields := map[raw.ImageInfo]*uintptr{
		raw.IMAGE_WIDTH: &desc.ImageWidth, raw.IMAGE_HEIGHT: &desc.ImageHeight,
		raw.IMAGE_DEPTH: &desc.ImageDepth, raw.IMAGE_ARRAY_SIZE: &desc.ImageArraySize,
	}
	for d, param := range imageKinds[l.kind].sizes {
		*fields[param] = uintptr(l.size[d])
	}
	if data != nil {
		flags |= raw.MEM_COPY_HOST_PTR
		desc.ImageRowPitch, desc.ImageSlicePitch = l.driverPitch(pitch)
	}
	format := raw.ImageFormat{ImageChannelOrder: raw.ChannelOrder(l.format.Order), ImageChannelDataType: raw.ChannelType(l.format.Type)}
	return raw.CreateImage(c.handle, flags, &format, &desc, startOf(data))
}

// layoutOf asks the driver about an image.
func layoutOf(handle raw.Mem, kind ImageKind) (*imageLayout, error) {
	known, ok := imageKinds[kind]
	if !ok {
		return nil, errors.New("the handle is not an image")
	}
	info := func(param raw.ImageInfo) query.Func { return query.Of(raw.GetImageInfo, handle, param) }
	format, formatErr := query.Value[raw.ImageFormat](info(raw.IMAGE_FORMAT))
	pixel, err := query.Value[int](info(raw.IMAGE_ELEMENT_SIZE))
	l := &imageLayout{kind: kind, param: known.param, format: formatOf(format), size: box.Size{1, 1, 1}, pixel: pixel}
	err = cmp.Or(formatErr, err)
	for d := 0; d < len(known.sizes) && err == nil; d++ {
		l.size[d], err = query.Value[int](info(known.sizes[d]))
	}
	return l, err
}
