// Package registry holds facts from the OpenCL API registry that are not part of the C API.
package registry

// A Query is one thing that a platform or a device can be asked. It is listed once for each version
// or extension that provides it.
type Query struct {
	Name         string
	Param        uint32
	Major, Minor int
	Extension    string
}
