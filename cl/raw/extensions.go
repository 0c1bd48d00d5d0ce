package raw

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/query"
	"github.com/gocl/gocl/internal/quirks"
)

// Extensions holds one platform's extension commands. It is safe for concurrent use.
//
// A command returns an error that matches [errors.ErrUnsupported] unless the platform or one of its
// devices lists the extension. An experimental extension must also be at a version whose parameter
// lists are the ones declared here.
type Extensions struct{ procs extensionProcs }

type extensionCommand struct {
	name, extension string
	since           Version
}

var extensionsByPlatform sync.Map

// ExtensionsOf returns a platform's extension commands. Each is looked up when it is first called.
func ExtensionsOf(platform PlatformID) *Extensions {
	known, ok := extensionsByPlatform.Load(platform)
	if !ok {
		e := new(Extensions)
		listed := sync.OnceValue(func() map[string]Version { return listedExtensions(platform) })
		for i, c := range extensionCommands {
			e.procs[i].Name = c.name
			e.procs[i].Resolve = func(string) (uintptr, error) { return c.resolve(platform, listed()) }
		}
		known, _ = extensionsByPlatform.LoadOrStore(platform, e)
	}
	e, _ := known.(*Extensions)
	return e
}

func (c extensionCommand) resolve(platform PlatformID, listed map[string]Version) (uintptr, error) {
	if _, err := ffi.OpenCL(); err != nil {
		return 0, err
	}
	// Loaders hand out addresses for commands that the driver behind them lacks, so an address
	// alone proves nothing. Only the loader's own extensions go unlisted.
	version, ok := listed[c.extension]
	switch {
	case !ok && !strings.HasPrefix(c.extension, "cl_loader_"):
		return 0, fmt.Errorf("%s: the platform does not list %s: %w", c.name, c.extension, errors.ErrUnsupported)
	case version < c.since:
		return 0, fmt.Errorf("%s: the platform has %s %v, with other parameters than %v: %w",
			c.name, c.extension, version, c.since, errors.ErrUnsupported)
	}
	name := ffi.CString(c.name)
	if quirks.HasAddressForPlatform(platformText(platform, PLATFORM_VERSION)) {
		if addr, _ := GetExtensionFunctionAddressForPlatform(platform, name); addr != 0 {
			return addr, nil
		}
	}
	if addr, _ := GetExtensionFunctionAddress(name); addr != 0 {
		return addr, nil
	}
	return ffi.Symbol(c.name)
}

func platformText(platform PlatformID, param PlatformInfo) string {
	text, _ := query.String(query.Of(GetPlatformInfo, platform, param))
	return text
}

// listedExtensions gathers what a platform and its devices list, with versions where they give any.
// A query that fails lists nothing.
func listedExtensions(platform PlatformID) map[string]Version {
	listed := map[string]Version{}
	names := strings.Fields(platformText(platform, PLATFORM_EXTENSIONS))
	devices, _ := query.List(func(n uint32, list *DeviceID, count *uint32) error {
		return GetDeviceIDs(platform, DEVICE_TYPE_ALL, n, list, count)
	})
	for _, d := range devices {
		text, _ := query.String(query.Of(GetDeviceInfo, d, DEVICE_EXTENSIONS))
		names = append(names, strings.Fields(text)...)
		versions, _ := query.Slice[NameVersion](query.Of(GetDeviceInfo, d, DEVICE_EXTENSIONS_WITH_VERSION))
		for _, v := range versions {
			listed[query.Text(v.Name[:])] = v.Version
		}
	}
	for _, name := range quirks.Extensions(names) {
		if _, ok := listed[name]; !ok {
			listed[name] = 0
		}
	}
	return listed
}
