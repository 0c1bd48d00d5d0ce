package cl

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/registry"
)

// A Platform is an installed OpenCL driver. It is safe for concurrent use.
type Platform struct {
	id                        raw.PlatformID
	index                     int
	name, versionText, suffix string
	inquiry                   inquiry
	quirks                    quirks.Driver
	devices                   []*Device // in the driver's order
	problem                   error     // why a device could not be listed
}

func newPlatform(id raw.PlatformID, index int) *Platform {
	p := &Platform{id: id, index: index}
	p.inquiry = newInquiry(registry.PlatformQueries, raw.PLATFORM_VERSION, raw.PLATFORM_EXTENSIONS, func(param uint32) query.Func {
		return query.Of(raw.GetPlatformInfo, id, raw.PlatformInfo(param))
	})
	info := p.Info()
	p.name, p.versionText, p.suffix = info.Name, info.Version, info.ICDSuffix
	if p.quirks = quirks.For(p.name, p.versionText, runtime.GOOS); p.quirks.SingleThreaded {
		ffi.Serialize()
	}
	ids, err := query.List(func(n uint32, list *raw.DeviceID, count *uint32) error {
		return raw.GetDeviceIDs(id, raw.DEVICE_TYPE_ALL, n, list, count)
	})
	if !errors.Is(err, raw.DEVICE_NOT_FOUND) {
		p.problem = err
	}
	for i, id := range ids {
		if d, err := newDevice(p, id, i, nil); err != nil {
			p.problem = err
		} else {
			p.devices = append(p.devices, d)
		}
	}
	return p
}

// Name returns the platform's name.
func (p *Platform) Name() string { return orZero(p).name }

// Index returns the platform's place in the loader's list, which GOCL_DEVICE refers to.
func (p *Platform) Index() int { return orZero(p).index }

// Version returns the version of OpenCL that the platform implements.
func (p *Platform) Version() Version { return orZero(p).inquiry.version }

// Info returns the platform's properties.
func (p *Platform) Info() (info PlatformInfo) {
	orZero(p).inquiry.fill(&info, platformFields())
	return info
}

// Properties lists every query that the platform answers, those of its extensions included.
func (p *Platform) Properties() []Property { return orZero(p).inquiry.list(platformFields()) }

// Raw returns the platform's handle.
func (p *Platform) Raw() raw.PlatformID { return orZero(p).id }

func (p *Platform) String() string { return fmt.Sprintf("%s (OpenCL %v)", p.Name(), p.Version()) }
