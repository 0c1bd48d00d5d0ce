package pool

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gocl/gocl/cl"
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testenv"
)

func TestDistinct(t *testing.T) {
	gpu := func(platform int, name string, uuid byte, bus uint32) identity {
		return identify(platform, cl.DeviceInfo{Type: cl.GPU, Name: name, UUID: [16]byte{uuid}, PCIBusInfo: raw.DevicePCIBusInfoKHR{PCIBus: bus}})
	}
	cpu := func(platform int, name, version string) identity {
		return identify(platform, cl.DeviceInfo{Type: cl.CPU, Name: name, Version: version, UUID: [16]byte{byte(platform)}})
	}
	const remote = "OpenCL 3.0 PoCL HSTR: cpu-x86_64 HSTR: pocl-remote: cpu-skylake"
	for name, c := range map[string]struct {
		devices []identity
		want    []int
	}{
		"twins":                       {[]identity{gpu(0, "A", 0, 0), gpu(0, "A", 0, 0)}, []int{0, 1}},
		"parts of one card":           {[]identity{gpu(0, "A", 1, 1), gpu(0, "A", 2, 1)}, []int{0, 1}},
		"one name, two drivers":       {[]identity{gpu(0, "A", 0, 0), gpu(1, "a", 1, 1)}, []int{0}},
		"two names":                   {[]identity{gpu(0, "A", 0, 0), gpu(1, "B", 0, 0)}, []int{0, 1}},
		"one UUID":                    {[]identity{gpu(0, "A", 1, 0), gpu(1, "B", 1, 2)}, []int{0}},
		"two UUIDs":                   {[]identity{gpu(0, "A", 1, 0), gpu(1, "A", 2, 0)}, []int{0, 1}},
		"one address, two UUIDs":      {[]identity{gpu(0, "A", 1, 1), gpu(1, "B", 2, 1)}, []int{0}},
		"two addresses":               {[]identity{gpu(0, "A", 0, 1), gpu(1, "A", 0, 2)}, []int{0, 1}},
		"twins through two drivers":   {[]identity{gpu(0, "A", 0, 0), gpu(1, "A", 0, 0), gpu(1, "A", 0, 0), gpu(0, "A", 0, 0)}, []int{0, 2}},
		"a driver that sees one twin": {[]identity{gpu(0, "A", 2, 0), gpu(1, "A", 1, 0), gpu(1, "A", 2, 0)}, []int{0, 1}},
		"the host's processor":        {[]identity{cpu(1, "A", ""), gpu(1, "A", 0, 0), cpu(2, "cpu-A", "")}, []int{0, 1}},
		"other machines' processors":  {[]identity{cpu(0, "A", ""), cpu(1, "A", remote), cpu(1, "A", remote)}, []int{0, 1, 2}},
	} {
		if got := distinct(c.devices); !slices.Equal(got, c.want) {
			t.Errorf("%s: kept %v, want %v", name, got, c.want)
		}
	}
}

// However drivers list the same cards, each card is kept once.
func TestEachCardCountsOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var views []identity
		cards := map[byte]bool{}
		for platform := range 3 {
			hasAddress := rapid.Bool().Draw(t, "address")
			for _, card := range rapid.SliceOfDistinct(rapid.ByteRange(1, 5), rapid.ID).Draw(t, "cards") {
				view := identity{platform: platform, name: "twin", uuid: [16]byte{card}}
				if cards[card] = true; hasAddress {
					view.address.PCIBus = uint32(card)
				}
				views = append(views, view)
			}
		}
		views = rapid.Permutation(views).Draw(t, "order")
		var kept []byte
		for _, i := range distinct(views) {
			kept = append(kept, views[i].uuid[0])
		}
		slices.Sort(kept)
		testenv.Equal(t, kept, slices.Sorted(maps.Keys(cards)))
	})
}
