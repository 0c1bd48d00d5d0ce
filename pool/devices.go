package pool

import (
	"slices"
	"strings"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/quirks"
)

// Devices returns those of [cl.DefaultDevices]. Hardware that several drivers offer is listed once, with the first of
// them. Devices of one platform are never merged, so twin cards both count.
func Devices(filters ...cl.Filter) ([]*cl.Device, error) {
	devices, err := cl.DefaultDevices(filters...)
	if err != nil {
		return nil, fail("find devices", err)
	}
	identities := make([]identity, len(devices))
	for i, d := range devices {
		identities[i] = identify(d.Platform().Index(), d.Info())
	}
	var kept []*cl.Device
	for _, i := range distinct(identities) {
		kept = append(kept, devices[i])
	}
	return kept, nil
}

// An identity is what a driver tells of the hardware behind a device. A zero UUID or address is unknown.
type identity struct {
	platform    int
	remote, cpu bool
	uuid        [raw.UUID_SIZE]byte
	address     raw.DevicePCIBusInfoKHR
	vendor      int
	name        string
}

func identify(platform int, info cl.DeviceInfo) identity {
	return identity{
		platform: platform, remote: quirks.IsRemote(info.Version), cpu: info.Type&cl.CPU != 0,
		uuid: info.UUID, address: info.PCIBusInfo, vendor: info.VendorID, name: info.Name,
	}
}

// sameHardware compares devices of different platforms, by the best evidence that both give.
func (a identity) sameHardware(b identity) bool {
	var unknown identity
	switch {
	case a.remote || b.remote: // an address or a name means nothing across machines
		return false
	case a.cpu || b.cpu: // each driver has its own name and UUID for the host's processor
		return a.cpu && b.cpu
	case a.address != unknown.address && b.address != unknown.address:
		return a.address == b.address
	case a.uuid != unknown.uuid && b.uuid != unknown.uuid:
		return a.uuid == b.uuid
	}
	return a.vendor == b.vendor && strings.EqualFold(a.name, b.name)
}

// distinct returns the indexes of the devices that are not another driver's view of an earlier one.
// A device stands for at most one of each other platform.
func distinct(devices []identity) (kept []int) {
	type view struct{ device, platform int }
	seen := map[view]bool{}
	for i, d := range devices {
		original := slices.IndexFunc(kept, func(k int) bool { return !seen[view{k, d.platform}] && devices[k].sameHardware(d) })
		if original < 0 {
			original, kept = len(kept), append(kept, i)
		}
		seen[view{kept[original], d.platform}] = true
	}
	return kept
}
