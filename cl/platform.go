package cl

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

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

// discover lists all platforms once. Drivers give wrong answers if several threads do so at a time.
var discover = sync.OnceValues(func() ([]*Platform, error) {
	ids, err := query.List(raw.GetPlatformIDs)
	switch {
	case errors.Is(err, raw.ErrNoLibrary):
		return nil, fmt.Errorf("%w: %w; %s", ErrNoDevice, err, installHint())
	case err != nil && !errors.Is(err, raw.PLATFORM_NOT_FOUND_KHR):
		return nil, fmt.Errorf("%w: listing the platforms failed with %w; %s", ErrNoDevice, err, installHint())
	case len(ids) == 0:
		lib, _ := ffi.OpenCL()
		return nil, fmt.Errorf("%w: %s found no platform; %s", ErrNoDevice, lib.Name, installHint())
	}
	platforms := make([]*Platform, len(ids))
	for i, id := range ids {
		platforms[i] = newPlatform(id, i)
	}
	return platforms, nil
})

func installHint() string {
	switch runtime.GOOS {
	case "windows":
		return "install the graphics driver from your GPU's maker, or Intel's CPU runtime for OpenCL"
	case "darwin":
		return "macOS includes OpenCL, but not in every virtual machine: install PoCL there (brew install pocl) and set GOCL_LIBRARY"
	case "android":
		return `add <uses-native-library android:name="libOpenCL.so"/> to the manifest, on a phone whose maker installs a driver`
	}
	return "install your GPU's OpenCL driver, or PoCL for the CPU (apt install pocl-opencl-icd, or dnf install pocl)"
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

func newInquiry(queries []registry.Query, version, extensions uint32, ask func(uint32) query.Func) inquiry {
	v, _ := query.String(ask(version))
	e, _ := query.String(ask(extensions))
	return inquiry{queries, ask, parseVersion(v), strings.Fields(e)}
}

// Platforms returns the platforms that have a device which passes all the filters, in the loader's
// order. If there is none, the error matches [ErrNoDevice] and says what was found.
func Platforms(filters ...Filter) ([]*Platform, error) {
	all, err := discover()
	if err == nil {
		_, err = choose(all, filters)
	}
	if err != nil {
		return nil, fail("find platforms", err)
	}
	return slices.DeleteFunc(slices.Clone(all), func(p *Platform) bool {
		return !slices.ContainsFunc(p.devices, allOf(filters))
	}), nil
}

// Devices returns the devices of all platforms that pass all the filters, best first: discrete GPUs,
// integrated ones, then CPUs, and within a class by estimated FLOPS. If there is none, the error
// matches [ErrNoDevice] and says what was found.
func Devices(filters ...Filter) ([]*Device, error) {
	all, err := discover()
	if err != nil {
		return nil, fail("find devices", err)
	}
	devices, err := choose(all, filters)
	return devices, fail("find devices", err)
}

// Devices is like [Devices], for this platform alone.
func (p *Platform) Devices(filters ...Filter) ([]*Device, error) {
	devices, err := choose([]*Platform{orZero(p)}, filters)
	return devices, fail("find devices", err)
}

func choose(platforms []*Platform, filters []Filter) ([]*Device, error) {
	var chosen []*Device
	var found []string
	passes, anyDevice := allOf(filters), false
	for _, p := range platforms {
		for _, d := range p.devices {
			found, anyDevice = append(found, d.String()), true
			if passes(d) {
				chosen = append(chosen, d)
			}
		}
		if p.problem != nil {
			found = append(found, fmt.Sprintf("platform %d %s, which failed with %v", p.index, p.name, p.problem))
		} else if len(p.devices) == 0 {
			found = append(found, fmt.Sprintf("platform %d %s, which is empty", p.index, p.name))
		}
	}
	if len(chosen) == 0 {
		reason := "no platform has a device"
		if anyDevice {
			reason = "none passes the filter"
		}
		return nil, fmt.Errorf("%w: %s; found %s; for another, %s", ErrNoDevice, reason, strings.Join(found, ", "), installHint())
	}
	slices.SortStableFunc(chosen, compareDevices)
	return chosen, nil
}

// orZero lets the accessors of a nil object return zero values.
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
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
