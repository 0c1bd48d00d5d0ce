package doctor

import (
	"os"
	"slices"

	"golang.org/x/sys/windows/registry"
)

// canIsolate is false because the loader always reads the registry. A driver alone is only loaded.
const canIsolate = false

const (
	vendorsKey = `SOFTWARE\Khronos\OpenCL\Vendors`
	classKey   = `SYSTEM\CurrentControlSet\Control\Class\`
)

// adapterClasses are the device classes whose drivers register themselves: display adapters and
// software components.
var adapterClasses = []string{"{4d36e968-e325-11ce-bfc1-08002be10318}", "{5c4c3332-344d-483c-8739-259e934c9cc8}"}

func registered() []Driver {
	drivers := listedIn("OCL_ICD_FILENAMES", os.Getenv)
	add := func(path, file string) {
		if !slices.ContainsFunc(drivers, func(d Driver) bool { return d.File == file }) {
			drivers = append(drivers, Driver{Entry: `HKLM\` + path, File: file})
		}
	}
	visit(vendorsKey, func(key registry.Key) {
		files, _ := key.ReadValueNames(0)
		for _, file := range files {
			if disabled, _, err := key.GetIntegerValue(file); err == nil && disabled == 0 {
				add(vendorsKey, file)
			}
		}
	})
	for _, class := range adapterClasses {
		var adapters []string
		visit(classKey+class, func(key registry.Key) { adapters, _ = key.ReadSubKeyNames(0) })
		for _, adapter := range adapters {
			path := classKey + class + `\` + adapter
			visit(path, func(key registry.Key) {
				if file, _, err := key.GetStringValue("OpenCLDriverName"); err == nil {
					add(path, file)
				} else if files, _, _ := key.GetStringsValue("OpenCLDriverName"); len(files) > 0 {
					add(path, files[0])
				}
			})
		}
	}
	return drivers
}

// visit calls f with a key of the machine, if that can be read.
func visit(path string, f func(registry.Key)) {
	if key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.READ); err == nil {
		defer key.Close()
		f(key)
	}
}
