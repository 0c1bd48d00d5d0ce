package gl

import (
	"cmp"
	"fmt"
)

// An Enum is a GLenum.
type Enum uint32

// The targets that an [Object] can have. The other five faces of a cube map follow the first.
const (
	Buffer           Enum = copyReadBuffer
	Renderbuffer     Enum = 0x8D41
	Texture1D        Enum = 0x0DE0
	Texture2D        Enum = 0x0DE1
	Texture3D        Enum = 0x806F
	TextureRectangle Enum = 0x84F5
	Texture1DArray   Enum = 0x8C18
	Texture2DArray   Enum = 0x8C1A
	FirstCubeFace    Enum = 0x8515
)

const (
	vendor, renderer, version = 0x1F00, 0x1F01, 0x1F02
	syncCommandsComplete      = 0x9117

	copyReadBuffer, copyWriteBuffer          = 0x8F36, 0x8F37 // each is its own query too
	pixelPackBuffer, pixelPackBinding        = 0x88EB, 0x88ED
	pixelUnpackBuffer, pixelUnpackBinding    = 0x88EC, 0x88EF
	bufferSize                               = 0x8764
	streamDraw, streamRead                   = 0x88E0, 0x88E1
	mapRead, mapWrite, mapInvalidateBuffer   = 0x1, 0x2, 0x8
	textureCubeMap, textureCubeMapBinding    = 0x8513, 0x8514
	textureWidth, textureHeight              = 0x1000, 0x1001
	textureDepth, textureInternalFormat      = 0x8071, 0x1003
	textureRedSize                           = 0x805C
	renderbufferBinding, renderbufferSamples = 0x8CA7, 0x8CAB
	renderbufferWidth, renderbufferHeight    = 0x8D42, 0x8D43
	renderbufferInternalFormat               = 0x8D44
	renderbufferRedSize                      = 0x8D50

	readFramebuffer, readFramebufferBinding = 0x8CA8, 0x8CAA
	drawFramebuffer, drawFramebufferBinding = 0x8CA9, 0x8CA6
	colorAttachment0, colorBufferBit        = 0x8CE0, 0x4000
	nearest                                 = 0x2600
	scissorTest, rasterizerDiscard          = 0x0C11, 0x8C89
	framebufferSRGB, clampReadColor         = 0x8DB9, 0x891C
)

// An errorCode is a result of glGetError.
type errorCode uint32

func (e errorCode) Error() string {
	names := map[errorCode]string{
		0x500: "GL_INVALID_ENUM", 0x501: "GL_INVALID_VALUE", 0x502: "GL_INVALID_OPERATION",
		0x505: "GL_OUT_OF_MEMORY", 0x506: "GL_INVALID_FRAMEBUFFER_OPERATION", 0x507: "GL_CONTEXT_LOST",
	}
	return cmp.Or(names[e], fmt.Sprintf("OpenGL error %#x", uint32(e)))
}
