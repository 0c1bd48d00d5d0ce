package cl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ctype"
	"github.com/gocl/gocl/internal/query"
)

// An ImageFormat is the layout of a pixel.
type ImageFormat struct {
	Order ChannelOrder
	Type  ChannelType
}

func (f ImageFormat) String() string { return f.Order.String() + " " + f.Type.String() }

// A ChannelOrder is the channels of a pixel, in their order in memory.
type ChannelOrder uint32

// The channel orders. An x is a channel that means nothing, and an S marks the sRGB colour space.
const (
	OrderR            ChannelOrder = raw.R
	OrderA            ChannelOrder = raw.A
	OrderRG           ChannelOrder = raw.RG
	OrderRA           ChannelOrder = raw.RA
	OrderRGB          ChannelOrder = raw.RGB
	OrderRGBA         ChannelOrder = raw.RGBA
	OrderBGRA         ChannelOrder = raw.BGRA
	OrderARGB         ChannelOrder = raw.ARGB
	OrderABGR         ChannelOrder = raw.ABGR
	OrderIntensity    ChannelOrder = raw.INTENSITY
	OrderLuminance    ChannelOrder = raw.LUMINANCE
	OrderRx           ChannelOrder = raw.Rx
	OrderRGx          ChannelOrder = raw.RGx
	OrderRGBx         ChannelOrder = raw.RGBx
	OrderDepth        ChannelOrder = raw.DEPTH
	OrderDepthStencil ChannelOrder = raw.DEPTH_STENCIL
	OrderSRGB         ChannelOrder = raw.SRGB
	OrderSRGBx        ChannelOrder = raw.SRGBx
	OrderSRGBA        ChannelOrder = raw.SRGBA
	OrderSBGRA        ChannelOrder = raw.SBGRA
)

var channelOrders = map[ChannelOrder]struct {
	name     string
	channels int
}{
	OrderR: {"R", 1}, OrderA: {"A", 1}, OrderRG: {"RG", 2}, OrderRA: {"RA", 2}, OrderRGB: {"RGB", 3},
	OrderRGBA: {"RGBA", 4}, OrderBGRA: {"BGRA", 4}, OrderARGB: {"ARGB", 4}, OrderABGR: {"ABGR", 4},
	OrderIntensity: {"intensity", 1}, OrderLuminance: {"luminance", 1},
	OrderRx: {"Rx", 2}, OrderRGx: {"RGx", 3}, OrderRGBx: {"RGBx", 4},
	OrderDepth: {"depth", 1}, OrderDepthStencil: {"depth-stencil", 2},
	OrderSRGB: {"sRGB", 3}, OrderSRGBx: {"sRGBx", 4}, OrderSRGBA: {"sRGBA", 4}, OrderSBGRA: {"sBGRA", 4},
}

func (o ChannelOrder) String() string {
	return cmp.Or(channelOrders[o].name, fmt.Sprintf("%#x", uint32(o)))
}

// A ChannelType is how a channel is stored. A kernel reads the Unorm and Snorm types as floats from
// 0 or -1 to 1.
type ChannelType uint32

// The channel types. Those with several widths pack a whole pixel into one integer.
const (
	ChannelSnorm8       ChannelType = raw.SNORM_INT8
	ChannelSnorm16      ChannelType = raw.SNORM_INT16
	ChannelUnorm8       ChannelType = raw.UNORM_INT8
	ChannelUnorm16      ChannelType = raw.UNORM_INT16
	ChannelUnorm24      ChannelType = raw.UNORM_INT24
	ChannelUnorm565     ChannelType = raw.UNORM_SHORT_565
	ChannelUnorm555     ChannelType = raw.UNORM_SHORT_555
	ChannelUnorm101010  ChannelType = raw.UNORM_INT_101010
	ChannelUnorm1010102 ChannelType = raw.UNORM_INT_101010_2
	ChannelInt8         ChannelType = raw.SIGNED_INT8
	ChannelInt16        ChannelType = raw.SIGNED_INT16
	ChannelInt32        ChannelType = raw.SIGNED_INT32
	ChannelUint8        ChannelType = raw.UNSIGNED_INT8
	ChannelUint16       ChannelType = raw.UNSIGNED_INT16
	ChannelUint32       ChannelType = raw.UNSIGNED_INT32
	ChannelHalf         ChannelType = raw.HALF_FLOAT
	ChannelFloat        ChannelType = raw.FLOAT
)

type channelInfo struct {
	name            string
	stored          ctype.Kind
	packed, integer bool
}

var channelTypes = map[ChannelType]channelInfo{
	ChannelSnorm8: {name: "snorm8", stored: ctype.Char}, ChannelSnorm16: {name: "snorm16", stored: ctype.Short},
	ChannelUnorm8: {name: "unorm8", stored: ctype.UChar}, ChannelUnorm16: {name: "unorm16", stored: ctype.UShort},
	ChannelHalf: {name: "half", stored: ctype.Half}, ChannelFloat: {name: "float", stored: ctype.Float},

	ChannelUnorm24:      {name: "unorm24", stored: ctype.UInt, packed: true},
	ChannelUnorm565:     {name: "unorm565", stored: ctype.UShort, packed: true},
	ChannelUnorm555:     {name: "unorm555", stored: ctype.UShort, packed: true},
	ChannelUnorm101010:  {name: "unorm101010", stored: ctype.UInt, packed: true},
	ChannelUnorm1010102: {name: "unorm1010102", stored: ctype.UInt, packed: true},

	ChannelInt8: {name: "int8", stored: ctype.Char, integer: true}, ChannelUint8: {name: "uint8", stored: ctype.UChar, integer: true},
	ChannelInt16: {name: "int16", stored: ctype.Short, integer: true}, ChannelUint16: {name: "uint16", stored: ctype.UShort, integer: true},
	ChannelInt32: {name: "int32", stored: ctype.Int, integer: true}, ChannelUint32: {name: "uint32", stored: ctype.UInt, integer: true},
}

func (t ChannelType) String() string {
	return cmp.Or(channelTypes[t].name, fmt.Sprintf("%#x", uint32(t)))
}

// pixelSize returns the bytes that a pixel is expected to have. Drivers differ on the orders with an x,
// and have formats of their own, so an image's own answer counts.
func (f ImageFormat) pixelSize() int {
	t := channelTypes[f.Type]
	size := ctype.Number(t.stored, 1).Size
	if !t.packed {
		size *= channelOrders[f.Order].channels
	}
	return max(1, size)
}

// checkElement makes sure that pixels can be seen as elements of a Go type without reinterpreting them.
func (f ImageFormat) checkElement(elem *ctype.Go, pixel int) error {
	stored := channelTypes[f.Type].stored
	switch {
	case elem.Is(ctype.Number(ctype.UChar, 1)):
	case elem.Kind == stored && (elem.Lanes == 1 || elem.Size == pixel):
	case elem.Kind == ctype.Aggregate && elem.Size == pixel:
	default:
		return fmt.Errorf("%s is not a channel (%v), a pixel (%d bytes) or a byte of the format %v", elem.Name, stored, pixel, f)
	}
	return nil
}

func (c *core) checkImages() error {
	for _, d := range c.devices {
		if !d.info.ImageSupport {
			return unsupported(d, "images")
		}
	}
	return nil
}

// ImageFormats lists the formats that images of a kind can have in this context, each once. The options
// ReadOnly and WriteOnly may allow more.
func (c *Context) ImageFormats(kind ImageKind, opts ...MemOption) ([]ImageFormat, error) {
	const op = "list image formats"
	if err := c.enter(); err != nil {
		return nil, fail(op, err)
	}
	defer c.leave()
	formats, err := c.core.imageFormats(kind, union(opts))
	return slices.Clone(formats), fail(op, err)
}

func (c *core) imageFormats(kind ImageKind, options MemOption) ([]ImageFormat, error) {
	type formatsKey struct {
		ImageKind
		MemOption
	}
	if _, ok := imageKinds[kind]; !ok {
		return nil, fmt.Errorf("unknown kind of image %#x", uint32(kind))
	}
	if err := cmp.Or(c.checkImages(), options.check(driverFlags|Uninitialized)); err != nil {
		return nil, err
	}
	key := formatsKey{kind, options & kernelAccess}
	known, _ := c.formats.Load(key)
	if formats, ok := known.([]ImageFormat); ok {
		return formats, nil
	}
	listed, err := query.List(func(n uint32, list *raw.ImageFormat, count *uint32) error {
		return raw.GetSupportedImageFormats(c.handle, key.flags(), raw.MemObjectType(kind), n, list, count)
	})
	if err != nil {
		return nil, err
	}
	var formats []ImageFormat
	for _, f := range listed {
		format := formatOf(f)
		misread := c.quirks.MisreadsLoneHalves && format.Type == ChannelHalf && channelOrders[format.Order].channels == 1
		if !misread && !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	c.formats.Store(key, formats)
	return formats, nil
}

func formatOf(f raw.ImageFormat) ImageFormat {
	return ImageFormat{ChannelOrder(f.ImageChannelOrder), ChannelType(f.ImageChannelDataType)}
}
