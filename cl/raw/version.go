package raw

import "fmt"

// MakeVersion is CL_MAKE_VERSION.
func MakeVersion(major, minor, patch int) Version {
	return Version((major&VERSION_MAJOR_MASK)<<(VERSION_MINOR_BITS+VERSION_PATCH_BITS) |
		(minor&VERSION_MINOR_MASK)<<VERSION_PATCH_BITS | patch&VERSION_PATCH_MASK)
}

// Major is CL_VERSION_MAJOR.
func (v Version) Major() int { return int(v >> (VERSION_MINOR_BITS + VERSION_PATCH_BITS)) }

// Minor is CL_VERSION_MINOR.
func (v Version) Minor() int { return int(v >> VERSION_PATCH_BITS & VERSION_MINOR_MASK) }

// Patch is CL_VERSION_PATCH.
func (v Version) Patch() int { return int(v & VERSION_PATCH_MASK) }

// String returns the version as "3.0", or as "0.9.5" if it has a patch number.
func (v Version) String() string {
	if v.Patch() == 0 {
		return fmt.Sprintf("%d.%d", v.Major(), v.Minor())
	}
	return fmt.Sprintf("%d.%d.%d", v.Major(), v.Minor(), v.Patch())
}
