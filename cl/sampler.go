package cl

import (
	"errors"
	"fmt"

	"github.com/gocl/gocl/cl/raw"
)

// A Sampler tells a kernel how to read an image. It is safe for concurrent use.
type Sampler struct {
	_ [0]*Sampler
	o *object
}

// Addressing is what a sampler reads outside the image.
type Addressing int

const (
	// ClampToEdge reads the nearest pixel of the image.
	ClampToEdge Addressing = iota
	// ClampToBorder reads a transparent or black border.
	ClampToBorder
	// Repeat tiles the image. It needs normalized coordinates.
	Repeat
	// MirroredRepeat tiles the image and its mirror image. It needs normalized coordinates.
	MirroredRepeat
	// Unchecked leaves it to the kernel to stay inside.
	Unchecked
)

var addressingModes = [...]raw.AddressingMode{
	raw.ADDRESS_CLAMP_TO_EDGE, raw.ADDRESS_CLAMP, raw.ADDRESS_REPEAT, raw.ADDRESS_MIRRORED_REPEAT, raw.ADDRESS_NONE,
}

// A SamplerConfig describes a sampler. The zero value reads the nearest pixel, by pixel coordinates.
type SamplerConfig struct {
	Normalized bool // coordinates run from 0 to 1
	Addressing Addressing
	Linear     bool // interpolate between pixels
}

// NewSampler makes a sampler.
func (c *Context) NewSampler(config SamplerConfig) (*Sampler, error) {
	s, err := c.newSampler(config)
	return s, fail("create sampler", err)
}

func (c *Context) newSampler(config SamplerConfig) (*Sampler, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	defer c.leave()
	if err := c.core.checkImages(); err != nil {
		return nil, err
	}
	switch a := config.Addressing; {
	case a < 0 || int(a) >= len(addressingModes):
		return nil, fmt.Errorf("unknown addressing %d", a)
	case (a == Repeat || a == MirroredRepeat) && !config.Normalized:
		return nil, errors.New("repeating needs normalized coordinates")
	}
	normalized, filter := raw.Bool(raw.FALSE), raw.FilterMode(raw.FILTER_NEAREST)
	if config.Normalized {
		normalized = raw.TRUE
	}
	if config.Linear {
		filter = raw.FILTER_LINEAR
	}
	handle, err := raw.CreateSampler(c.core.handle, normalized, addressingModes[config.Addressing], filter)
	if err != nil {
		return nil, err
	}
	return c.wrapSampler(handle)
}

// AdoptSampler wraps a sampler of this context that another library made.
func (c *Context) AdoptSampler(handle raw.Sampler) (*Sampler, error) {
	return adoptHandle(c, "sampler", handle, raw.GetSamplerInfo, raw.SAMPLER_CONTEXT, func() (*Sampler, error) {
		if err := raw.RetainSampler(handle); err != nil {
			return nil, err
		}
		return c.wrapSampler(handle)
	})
}

func (c *Context) wrapSampler(handle raw.Sampler) (*Sampler, error) {
	core := c.core
	m := core.newMemory(raw.Mem(handle), 0, 0, 0)
	// OpenCL keeps a sampler for the commands that use it, but not every driver does.
	m.free = func() { core.spares.discardLater(spare{release: func() { _ = raw.ReleaseSampler(handle) }}) }
	o, err := c.newObject(samplerObject, m, nil, &core.resource)
	if err != nil {
		return nil, err
	}
	return &Sampler{o: o}, nil
}

// Raw returns a handle that is valid until s is closed or collected, or 0 if it is closed.
func (s *Sampler) Raw() raw.Sampler {
	if s.Closed() {
		return 0
	}
	return raw.Sampler(s.o.mem.handle)
}

// Close frees the sampler once the commands that use it have ended.
func (s *Sampler) Close() error { return orZero(s).o.close() }

// Closed reports whether the sampler or its context has been closed.
func (s *Sampler) Closed() bool { return orZero(s).o.isClosed() }

func (s *Sampler) String() string { return describe("sampler", s.Closed()) }
