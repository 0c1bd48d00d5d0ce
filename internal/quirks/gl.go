package quirks

import "strings"

// MayShareWith reports whether a platform that can share with OpenGL may be asked to share with a
// context of the given GL_VENDOR. NVIDIA's driver shares with its own OpenGL alone, which it reaches
// through private entry points, so it is never handed another maker's context.
func MayShareWith(platform, glVendor string) bool {
	return !strings.HasPrefix(platform, "NVIDIA") || strings.HasPrefix(glVendor, "NVIDIA")
}

// LoadOrderHint says what may have hidden a driver from a program that started OpenGL first, or is
// empty. Mesa loads the system's libstdc++, and a driver that needs the newer one beside it, as Intel's
// CPU runtime does, then fails to load without a word.
func LoadOrderHint(goos string) string {
	if goos != "linux" {
		return ""
	}
	return "; if a driver is missing that other programs see, call cl.Devices before the OpenGL context is made"
}
