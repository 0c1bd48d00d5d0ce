package install

import (
	"strings"
	"testing"
)

func TestAdvice(t *testing.T) {
	for release, want := range map[string]string{
		"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n":       "apt install",
		"VERSION_ID=9\nID='rocky'\nID_LIKE='rhel fedora'": "dnf install",
		"ID=opensuse-leap\nID_LIKE=\"suse opensuse\"":     "zypper install",
		"": "the packages of PoCL",
	} {
		if got := advice("linux", release); !strings.Contains(got, want) {
			t.Errorf("got %q for %q, want %q", got, release, want)
		}
	}
}
