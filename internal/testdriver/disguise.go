package testdriver

import (
	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/query"
)

func disguise(name string) Handler {
	switch name {
	case "discrete":
		return discrete
	case "empty-platform":
		return emptyPlatform
	case "l1-affinity":
		return l1Affinity
	case "no-devices":
		return func(c Call) uintptr {
			if c.Name == "clGetDeviceIDs" {
				return c.Fail(raw.DEVICE_NOT_FOUND)
			}
			return c.Forward()
		}
	case "upgraded":
		return func(c Call) uintptr {
			if c.Asks(raw.DRIVER_VERSION) {
				return AnswerText(c, "99.0")
			}
			return c.Forward()
		}
	case "1.1", "1.2":
		return func(c Call) uintptr {
			if c.Asks(raw.DEVICE_VERSION) || c.Asks(raw.PLATFORM_VERSION) {
				return AnswerText(c, "OpenCL "+name+" in disguise")
			}
			return c.Forward()
		}
	}
	panic("testdriver: unknown disguise " + name)
}

// discrete makes PoCL's CPU take the paths of a GPU on a bus, with the quirks of NVIDIA's driver.
func discrete(c Call) uintptr {
	switch {
	case c.Asks(raw.PLATFORM_NAME):
		return AnswerText(c, "NVIDIA, in truth Portable Computing Language")
	case c.Asks(raw.DEVICE_TYPE):
		return Answer[uint64](c, raw.DEVICE_TYPE_GPU)
	case c.Asks(raw.DEVICE_HOST_UNIFIED_MEMORY):
		return Answer[uint32](c, raw.FALSE)
	}
	return c.Forward()
}

// emptyPlatform lists a platform with no devices ahead of the real ones.
func emptyPlatform(c Call) uintptr {
	const fake = 0x10
	switch {
	case c.Name == "clGetPlatformIDs" && c.Args[1] == 0:
		r := c.Forward()
		Store(c.Args[2], Load[uint32](c.Args[2])+1)
		return r
	case c.Name == "clGetPlatformIDs":
		Store[uintptr](c.Args[1], fake)
		c.Args[0], c.Args[1] = c.Args[0]-1, c.Args[1]+8
	case c.Name == "clGetPlatformInfo" && c.Args[0] == fake:
		if c.Asks(raw.PLATFORM_VERSION) {
			return AnswerText(c, "OpenCL 1.2")
		}
		return AnswerText(c, "Hollow")
	case c.Name == "clGetDeviceIDs" && c.Args[0] == fake:
		return c.Fail(raw.DEVICE_NOT_FOUND)
	}
	return c.Forward()
}

// l1Affinity lets a device that splits equally split by L1 cache too, into single compute units.
func l1Affinity(c Call) uintptr {
	switch {
	case c.Asks(raw.DEVICE_PARTITION_AFFINITY_DOMAIN):
		return Answer[uint64](c, raw.DEVICE_AFFINITY_DOMAIN_L1_CACHE)
	case c.Asks(raw.DEVICE_PARTITION_PROPERTIES):
		units, _ := query.Value[uint32](query.Of(raw.GetDeviceInfo, raw.DeviceID(c.Args[0]), raw.DEVICE_PARTITION_MAX_SUB_DEVICES))
		if units > 1 {
			return Answer[uintptr](c, raw.DEVICE_PARTITION_EQUALLY, raw.DEVICE_PARTITION_BY_AFFINITY_DOMAIN)
		}
	case c.Name == "clCreateSubDevices":
		byCache := [3]uintptr{raw.DEVICE_PARTITION_BY_AFFINITY_DOMAIN, raw.DEVICE_AFFINITY_DOMAIN_L1_CACHE, 0}
		if Load[[3]uintptr](c.Args[1]) == byCache {
			Store(c.Args[1], [3]uintptr{raw.DEVICE_PARTITION_EQUALLY, 1, 0})
			defer Store(c.Args[1], byCache)
		}
	}
	return c.Forward()
}
