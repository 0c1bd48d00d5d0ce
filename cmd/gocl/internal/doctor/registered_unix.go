//go:build !windows

package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// canIsolate reports whether the loader can be made to see one driver alone.
const canIsolate = true

// systemVendors is where packages register their drivers.
const systemVendors = "/etc/OpenCL/vendors"

func registered() []Driver { return registeredIn(systemVendors, os.Getenv) }

// registeredIn follows the variables of both loaders, ocl-icd and Khronos's.
func registeredIn(system string, getenv func(string) string) []Driver {
	drivers := listedIn("OCL_ICD_FILENAMES", getenv)
	variable, dir := "OPENCL_VENDOR_PATH", cmp.Or(getenv("OPENCL_VENDOR_PATH"), system)
	chosen := getenv("OCL_ICD_VENDORS")
	if chosen != "" {
		variable = "OCL_ICD_VENDORS"
	}
	switch info, err := os.Stat(chosen); {
	case chosen == "":
		drivers = append(drivers, readFolder(dir)...)
	case err == nil && info.IsDir():
		drivers = append(drivers, readFolder(chosen)...)
	case !strings.HasSuffix(chosen, ".icd"):
		drivers = append(drivers, Driver{Entry: variable, File: chosen})
	case err != nil && filepath.Base(chosen) == chosen:
		drivers = append(drivers, readEntry(filepath.Join(dir, chosen)))
	default:
		drivers = append(drivers, readEntry(chosen))
	}
	for _, d := range readFolder(system) {
		if !slices.ContainsFunc(drivers, func(seen Driver) bool { return seen.File == d.File }) {
			d.HiddenBy = variable
			drivers = append(drivers, d)
		}
	}
	return drivers
}

func readFolder(dir string) (drivers []Driver) {
	entries, _ := os.ReadDir(dir) // no folder registers no driver
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".icd") {
			drivers = append(drivers, readEntry(filepath.Join(dir, e.Name())))
		}
	}
	return drivers
}

// readEntry reads an .icd file as loaders do: its first line, exactly, is the library.
func readEntry(path string) Driver {
	data, err := os.ReadFile(path)
	d := Driver{Entry: path}
	d.File, _, _ = strings.Cut(string(data), "\n")
	switch plain := strings.Trim(d.File, " \t\r\ufeff"); {
	case err != nil:
		d.Alone.Problem = err.Error()
	case plain == "" || strings.ContainsRune(plain, 0):
		d.File, d.Alone.Problem = "", "its first line names no library"
	case plain != d.File:
		d.Alone.Problem = fmt.Sprintf("its line is %+q, which loaders take as it is: save it with LF, no blanks and no byte-order mark", d.File)
		d.File = plain
	}
	return d
}
