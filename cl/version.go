package cl

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/gocl/gocl/cl/raw"
)

// A Version is a version of OpenCL, of OpenCL C, or of an extension.
type Version struct{ Major, Minor, Patch int }

// AtLeast reports whether v is the given version or a later one.
func (v Version) AtLeast(major, minor int) bool {
	return v.Major > major || v.Major == major && v.Minor >= minor
}

// String returns the version as "3.0", or as "0.9.5" if it has a patch number.
func (v Version) String() string { return raw.MakeVersion(v.Major, v.Minor, v.Patch).String() }

func unpackVersion(v raw.Version) Version { return Version{v.Major(), v.Minor(), v.Patch()} }

var versionText = regexp.MustCompile(`(\d+)\.(\d+)`)

// parseVersion reads texts such as "OpenCL 3.0 CUDA" and "OpenCL C 1.2".
func parseVersion(text string) (v Version) {
	if m := versionText.FindStringSubmatch(text); m != nil {
		v.Major, _ = strconv.Atoi(m[1])
		v.Minor, _ = strconv.Atoi(m[2])
	}
	return v
}

// A NameVersion is an extension, a language or a feature, with its version.
type NameVersion struct {
	Name    string
	Version Version
}

func (n NameVersion) String() string { return fmt.Sprintf("%s %v", n.Name, n.Version) }
