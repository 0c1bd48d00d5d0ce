package cl

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
)

// An Affinity is what the compute units of a sub-device share.
type Affinity uint64

// The affinity domains.
const (
	NUMANode Affinity = raw.DEVICE_AFFINITY_DOMAIN_NUMA
	L4Cache  Affinity = raw.DEVICE_AFFINITY_DOMAIN_L4_CACHE
	L3Cache  Affinity = raw.DEVICE_AFFINITY_DOMAIN_L3_CACHE
	L2Cache  Affinity = raw.DEVICE_AFFINITY_DOMAIN_L2_CACHE
	L1Cache  Affinity = raw.DEVICE_AFFINITY_DOMAIN_L1_CACHE
	// NextDomain is the first of the others along which the device can be split.
	NextDomain Affinity = raw.DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE
)

// Parent returns the device that d is a part of, or nil.
func (d *Device) Parent() *Device { return orZero(d).parent }

// SplitEqually returns as many sub-devices of the given number of compute units as fit.
func (d *Device) SplitEqually(units int) ([]*Device, error) {
	return d.split("equal parts", raw.DEVICE_PARTITION_EQUALLY, d.checkUnits(units), units)
}

// SplitByCounts returns a sub-device for each number of compute units.
func (d *Device) SplitByCounts(units ...int) ([]*Device, error) {
	return d.split("parts by count", raw.DEVICE_PARTITION_BY_COUNTS, d.checkUnits(units...),
		append(slices.Clip(units), raw.DEVICE_PARTITION_BY_COUNTS_LIST_END)...)
}

// SplitByAffinity returns a sub-device for each NUMA node, or for each cache of a level.
func (d *Device) SplitByAffinity(domain Affinity) ([]*Device, error) {
	var err error
	if Affinity(orZero(d).info.PartitionAffinityDomain)&domain == 0 {
		err = unsupported(d, "such affinity domain")
	}
	return d.split("parts by affinity", raw.DEVICE_PARTITION_BY_AFFINITY_DOMAIN, err, int(domain))
}

func (d *Device) checkUnits(units ...int) error {
	total := orZero(d).info.MaxComputeUnits
	left := total
	for _, n := range units {
		if n < 1 || n > left {
			left = total
			break
		}
		left -= n
	}
	if left == total {
		return fmt.Errorf("cannot take %v of the %d compute units of %s", units, total, d.Name())
	}
	return nil
}

func (d *Device) split(what string, how raw.DevicePartitionProperty, invalid error, values ...int) ([]*Device, error) {
	const op = "split device"
	switch {
	case d.Raw() == 0:
		return nil, fail(op, errNil("device"))
	case !slices.Contains(d.info.PartitionProperties, how):
		return nil, fail(op, unsupported(d, what))
	case invalid != nil:
		return nil, fail(op, invalid)
	}
	properties := []raw.DevicePartitionProperty{how}
	for _, v := range append(values, 0) {
		properties = append(properties, raw.DevicePartitionProperty(v))
	}
	ids, err := query.List(func(n uint32, list *raw.DeviceID, count *uint32) error {
		return raw.CreateSubDevices(d.id, &properties[0], n, list, count)
	})
	parts := make([]*Device, len(ids))
	for i, id := range ids {
		var problem error
		if parts[i], problem = d.subDevice(id); problem != nil {
			err = problem
		}
	}
	if err != nil {
		return nil, fail(op, err)
	}
	return parts, nil
}

// subDevices maps a raw.DeviceID to the weak.Pointer of its Device, so that each has only one.
var subDevices sync.Map

// subDevice takes over one reference to a part of d.
func (d *Device) subDevice(id raw.DeviceID) (*Device, error) {
	part, err := newDevice(d.platform, id, d.index, d)
	if err != nil {
		_ = raw.ReleaseDevice(id)
		return nil, err
	}
	entry := weak.Make(part)
	subDevices.Store(id, entry)
	runtime.AddCleanup(part, func(*Device) { // the parent must outlive its part
		subDevices.CompareAndDelete(id, entry)
		_ = raw.ReleaseDevice(id)
	}, d)
	return part, nil
}

// AdoptDevice returns the Device of a handle from another library.
func AdoptDevice(id raw.DeviceID) (*Device, error) {
	d, err := adoptDevice(id)
	return d, fail("adopt device", err)
}

func adoptDevice(id raw.DeviceID) (*Device, error) {
	platforms, err := discover()
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, errNil("handle")
	}
	for _, p := range platforms {
		if i := slices.IndexFunc(p.devices, func(d *Device) bool { return d.id == id }); i >= 0 {
			return p.devices[i], nil
		}
	}
	known, _ := subDevices.Load(id)
	entry, _ := known.(weak.Pointer[Device])
	if d := entry.Value(); d != nil {
		return d, nil
	}
	parentID, err := query.Value[raw.DeviceID](query.Of(raw.GetDeviceInfo, id, raw.DEVICE_PARENT_DEVICE))
	if err != nil {
		return nil, err
	}
	if parentID == 0 {
		return nil, fmt.Errorf("%w: no platform lists the device", ErrNoDevice)
	}
	parent, err := adoptDevice(parentID)
	if err == nil {
		err = raw.RetainDevice(id)
	}
	if err != nil {
		return nil, err
	}
	return parent.subDevice(id)
}

// isPartOf reports whether d is the device with that handle, or lies within it.
func (d *Device) isPartOf(id raw.DeviceID) bool {
	return d != nil && (d.id == id || d.parent.isPartOf(id))
}
