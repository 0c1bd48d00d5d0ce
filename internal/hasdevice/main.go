// Hasdevice fails if the machine has no OpenCL device.
package main

import (
	"log"

	"github.com/gocl/gocl/cl"
)

func main() {
	if _, err := cl.Devices(); err != nil {
		log.Fatal(err)
	}
}
