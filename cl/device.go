package cl

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/registry"
)

// A DeviceType is a set of kinds of device.
type DeviceType uint64

// The kinds of device.
const (
	CPU         DeviceType = raw.DEVICE_TYPE_CPU
	GPU         DeviceType = raw.DEVICE_TYPE_GPU
	Accelerator DeviceType = raw.DEVICE_TYPE_ACCELERATOR
	Custom      DeviceType = raw.DEVICE_TYPE_CUSTOM
)

var deviceTypes = []struct {
	t    DeviceType
	name string
}{{CPU, "CPU"}, {GPU, "GPU"}, {Accelerator, "accelerator"}, {Custom, "custom"}}

func (t DeviceType) String() string {
	var names []string
	for _, known := range deviceTypes {
		if t&known.t != 0 {
			names = append(names, known.name)
		}
	}
	return cmp.Or(strings.Join(names, "+"), "unknown")
}

// A Device is a GPU, a CPU or a part of one. It is safe for concurrent use, and needs no Close.
type Device struct {
	id       raw.DeviceID
	platform *Platform
	index    int
	parent   *Device
	inquiry  inquiry
	info     DeviceInfo
	// extensions also has those that the device does not list.
	extensions []string
}

func newDevice(p *Platform, id raw.DeviceID, index int, parent *Device) (*Device, error) {
	d := &Device{id: id, platform: p, index: index, parent: parent}
	d.inquiry = newInquiry(registry.DeviceQueries, raw.DEVICE_VERSION, raw.DEVICE_EXTENSIONS, func(param uint32) query.Func {
		return query.Of(raw.GetDeviceInfo, id, raw.DeviceInfo(param))
	})
	d.inquiry.fill(&d.info, deviceFields())
	d.extensions = quirks.Extensions(d.info.Extensions)
	if d.info.MaxComputeUnits <= 0 || d.info.MaxWorkGroupSize <= 0 || len(d.info.MaxWorkItemSizes) == 0 || d.info.MemBaseAddrAlign < 8 || d.info.MaxMemAllocSize <= 0 {
		return nil, errors.New("a device that does not give its limits")
	}
	return d, nil
}

// Name returns the device's name.
func (d *Device) Name() string { return orZero(d).info.Name }

// Type returns the kind of device.
func (d *Device) Type() DeviceType { return orZero(d).info.Type &^ raw.DEVICE_TYPE_DEFAULT }

// Version returns the version of OpenCL that the device supports.
func (d *Device) Version() Version { return orZero(d).inquiry.version }

// Platform returns the device's platform.
func (d *Device) Platform() *Platform { return orZero(d).platform }

// Index returns the device's place in its platform's list, which GOCL_DEVICE refers to. A sub-device
// has its parent's.
func (d *Device) Index() int { return orZero(d).index }

// HasExtension reports whether the device has the extension.
func (d *Device) HasExtension(name string) bool {
	return slices.Contains(orZero(d).extensions, name)
}

// Info returns the device's properties.
func (d *Device) Info() DeviceInfo {
	info := orZero(d).info
	for _, field := range reflect.ValueOf(&info).Elem().Fields() {
		if field.Kind() == reflect.Slice { // which the caller may change
			field.Set(reflect.AppendSlice(reflect.Zero(field.Type()), field))
		}
	}
	return info
}

// Properties lists every query that the device answers, those of its extensions included.
func (d *Device) Properties() []Property {
	defer keepAlive(d)
	return orZero(d).inquiry.list(deviceFields())
}

// Raw returns the device's handle. That of a sub-device is valid while the Device is reachable.
func (d *Device) Raw() raw.DeviceID { return orZero(d).id }

func (d *Device) String() string {
	kind := d.Type().String()
	if d.Parent() != nil {
		kind = fmt.Sprintf("%d units of a %s", d.info.MaxComputeUnits, kind)
	}
	return fmt.Sprintf("%d:%d %s (%s, %s)", d.Platform().Index(), d.Index(), d.Name(), kind, d.Platform().Name())
}

func (d *Device) isCPU() bool { return d.info.Type&CPU != 0 }

func (d *Device) isRemote() bool { return quirks.IsRemote(d.info.Version) }

// isHost reports whether the device is the very processor that the program runs on.
func (d *Device) isHost() bool { return d.isCPU() && !d.isRemote() }

// isDiscrete reports whether transfers to the device cross a bus.
func (d *Device) isDiscrete() bool { return !d.isCPU() && !d.info.HostUnifiedMemory }

// usable says why no context can be made on the device, if that is so.
func (d *Device) usable() error {
	switch {
	case !d.Version().AtLeast(1, 2):
		return unsupported(d, fmt.Sprintf("OpenCL 1.2, only %v", d.Version()))
	case !d.info.EndianLittle:
		return unsupported(d, "little-endian byte order")
	case !d.info.Available:
		return fmt.Errorf("%s: %w", d.Name(), raw.DEVICE_NOT_AVAILABLE)
	}
	return nil
}

// class is lower for the devices that are likely to be faster.
func (d *Device) class() int {
	switch {
	case d.usable() != nil:
		return 4
	case d.isCPU():
		return 2
	case d.info.Type&GPU == 0:
		return 3 // often an emulator, and rarely able to compile
	case d.isDiscrete():
		return 0
	}
	return 1
}

// flops estimates the device's speed, in no particular unit.
func (d *Device) flops() int {
	const commonLanes = 8
	lanes := cmp.Or(d.platform.quirks.LanesPerUnit, commonLanes)
	if d.isCPU() {
		lanes = max(1, d.info.NativeVectorWidthFloat)
	}
	return d.info.MaxComputeUnits * max(1, d.info.MaxClockFrequency) * lanes
}

func compareDevices(a, b *Device) int {
	return cmp.Or(cmp.Compare(a.class(), b.class()), cmp.Compare(b.flops(), a.flops()))
}

// checkMember makes sure that d is one of the devices.
func checkMember(d *Device, devices []*Device, whose string) error {
	switch {
	case d == nil:
		return errNil("device")
	case !slices.Contains(devices, d):
		return errors.New(d.String() + " is not a device of the " + whose)
	}
	return nil
}

func deviceIDs(devices []*Device) []raw.DeviceID {
	ids := make([]raw.DeviceID, len(devices))
	for i, d := range devices {
		ids[i] = d.id
	}
	return ids
}

func checkDevices(devices []*Device) error {
	if len(devices) == 0 {
		return fmt.Errorf("%w was given", ErrNoDevice)
	}
	for i, d := range devices {
		switch {
		case d.Raw() == 0:
			return errNil("device")
		case d.platform != devices[0].platform:
			return fmt.Errorf("%v and %v are of different platforms", devices[0], d)
		case slices.Contains(devices[:i], d):
			return fmt.Errorf("%v is given twice", d)
		}
		if err := d.usable(); err != nil {
			return err
		}
	}
	return nil
}
