package gl

import "github.com/gocl/gocl/cl/raw"

// A Format is an internal format whose pixels OpenCL lays out the same way.
type Format struct {
	Internal Enum
	// Layout and Type name those very bytes in a transfer.
	Layout, Type Enum
	PixelSize    int
	CL           raw.ImageFormat
}

const (
	red, rg, rgba                      = 0x1903, 0x8227, 0x1908
	redInteger, rgInteger, rgbaInteger = 0x8D94, 0x8228, 0x8D99
	r8, rg8, rgba8, srgb8Alpha8        = 0x8229, 0x822B, 0x8058, 0x8C43

	typeByte, typeUnsignedByte   = 0x1400, 0x1401
	typeShort, typeUnsignedShort = 0x1402, 0x1403
	typeInt, typeUnsignedInt     = 0x1404, 0x1405
	typeFloat, typeHalf          = 0x1406, 0x140B
)

// Formats holds the formats by their internal format.
var Formats = listFormats()

func listFormats() map[Enum]Format {
	normal, integer := [3]Enum{red, rg, rgba}, [3]Enum{redInteger, rgInteger, rgbaInteger}
	formats := map[Enum]Format{}
	for _, row := range []struct {
		channel           raw.ChannelType
		typ               Enum
		size              int
		layouts, internal [3]Enum // with one, two and four channels
	}{
		{raw.UNORM_INT8, typeUnsignedByte, 1, normal, [3]Enum{r8, rg8, rgba8}},
		{raw.UNORM_INT16, typeUnsignedShort, 2, normal, [3]Enum{0x822A, 0x822C, 0x805B}},
		{raw.SNORM_INT8, typeByte, 1, normal, [3]Enum{0x8F94, 0x8F95, 0x8F97}},
		{raw.SNORM_INT16, typeShort, 2, normal, [3]Enum{0x8F98, 0x8F99, 0x8F9B}},
		{raw.HALF_FLOAT, typeHalf, 2, normal, [3]Enum{0x822D, 0x822F, 0x881A}},
		{raw.FLOAT, typeFloat, 4, normal, [3]Enum{0x822E, 0x8230, 0x8814}},
		{raw.SIGNED_INT8, typeByte, 1, integer, [3]Enum{0x8231, 0x8237, 0x8D8E}},
		{raw.UNSIGNED_INT8, typeUnsignedByte, 1, integer, [3]Enum{0x8232, 0x8238, 0x8D7C}},
		{raw.SIGNED_INT16, typeShort, 2, integer, [3]Enum{0x8233, 0x8239, 0x8D88}},
		{raw.UNSIGNED_INT16, typeUnsignedShort, 2, integer, [3]Enum{0x8234, 0x823A, 0x8D76}},
		{raw.SIGNED_INT32, typeInt, 4, integer, [3]Enum{0x8235, 0x823B, 0x8D82}},
		{raw.UNSIGNED_INT32, typeUnsignedInt, 4, integer, [3]Enum{0x8236, 0x823C, 0x8D70}},
	} {
		for i, order := range []raw.ChannelOrder{raw.R, raw.RG, raw.RGBA} {
			inCL := raw.ImageFormat{ImageChannelOrder: order, ImageChannelDataType: row.channel}
			formats[row.internal[i]] = Format{row.internal[i], row.layouts[i], row.typ, row.size << i, inCL}
		}
	}
	srgb := formats[rgba8]
	srgb.Internal, srgb.CL.ImageChannelOrder = srgb8Alpha8, raw.SRGBA
	formats[srgb8Alpha8] = srgb
	return formats
}

// unsized gives the meaning of the formats that leave the size to the driver, where it chose 8 bits.
// OpenGL 1.0 took a number of channels.
var unsized = map[Enum]Enum{red: r8, rg: rg8, rgba: rgba8, 4: rgba8}
