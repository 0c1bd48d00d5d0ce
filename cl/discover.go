package cl

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/install"
	"github.com/gocl/gocl/internal/query"
)

// discover lists all platforms once. Drivers give wrong answers if several threads do so at a time.
var discover = sync.OnceValues(func() ([]*Platform, error) {
	ids, err := query.List(raw.GetPlatformIDs)
	switch {
	case errors.Is(err, raw.ErrNoLibrary):
		return nil, noDevice(err)
	case err != nil && !errors.Is(err, raw.PLATFORM_NOT_FOUND_KHR):
		return nil, noDevice(fmt.Errorf("listing the platforms failed with %w", err))
	case len(ids) == 0:
		lib, _ := ffi.OpenCL()
		return nil, noDevice(fmt.Errorf("%s found no platform", lib.Name))
	}
	platforms := make([]*Platform, len(ids))
	for i, id := range ids {
		platforms[i] = newPlatform(id, i)
	}
	return platforms, nil
})

func noDevice(cause error) error {
	return fmt.Errorf("%w: %w", ErrNoDevice, install.Needed{Cause: cause})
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

// DefaultDevices is like [Devices], but leaves out those that the environment variable GOCL_DEVICE does
// not allow, and those on which no context can be made. See [Matching] for the variable's syntax.
func DefaultDevices(filters ...Filter) ([]*Device, error) {
	return defaultDevices("find devices", filters)
}

func defaultDevices(op string, filters []Filter) ([]*Device, error) {
	list := os.Getenv("GOCL_DEVICE")
	if list != "" {
		op += fmt.Sprintf(" with GOCL_DEVICE=%q", list)
	}
	all, err := discover()
	if err != nil {
		return nil, fail(op, err)
	}
	devices, err := choose(all, append(slices.Clip(filters), Matching(list)))
	if err != nil {
		return nil, fail(op, err)
	}
	if err := devices[0].usable(); err != nil { // those come last
		return nil, fail(op, fmt.Errorf("%w: %w", ErrNoDevice, err))
	}
	return slices.DeleteFunc(devices, func(d *Device) bool { return d.usable() != nil }), nil
}

// Devices is like [Devices], for this platform alone.
func (p *Platform) Devices(filters ...Filter) ([]*Device, error) {
	devices, err := choose([]*Platform{orZero(p)}, filters)
	return devices, fail("find devices", err)
}

func choose(platforms []*Platform, filters []Filter) ([]*Device, error) {
	var chosen []*Device
	passes := allOf(filters)
	for _, p := range platforms {
		for _, d := range p.devices {
			if passes(d) {
				chosen = append(chosen, d)
			}
		}
	}
	if len(chosen) == 0 {
		return nil, noDevice(whatWasFound(platforms))
	}
	slices.SortStableFunc(chosen, compareDevices)
	return chosen, nil
}

func whatWasFound(platforms []*Platform) error {
	var found []string
	reason := "no platform has a device"
	for _, p := range platforms {
		for _, d := range p.devices {
			found, reason = append(found, d.String()), "none passes the filter"
		}
		if p.problem != nil {
			found = append(found, fmt.Sprintf("platform %d %s, which failed with %v", p.index, p.name, p.problem))
		} else if len(p.devices) == 0 {
			found = append(found, fmt.Sprintf("platform %d %s, which is empty", p.index, p.name))
		}
	}
	return fmt.Errorf("%s; found %s", reason, strings.Join(found, ", "))
}
