package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/testenv"
)

// canonical returns the words of a value in one spelling and order, whichever program wrote it.
func canonical(name, text string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.TrimPrefix(strings.TrimSpace(text), "PCI-E,"), func(r rune) bool { return strings.ContainsRune(" |;:", r) }) {
		if n, err := strconv.ParseUint(word, 0, 64); err == nil {
			if v := raw.Version(n); strings.HasPrefix(word, "0x") && (strings.Contains(name, "VERSION") || strings.HasSuffix(name, "_FEATURES")) {
				word = strings.TrimSuffix(fmt.Sprintf("%d.%d.%d", v>>22, v>>12&1023, v&4095), ".0")
			} else {
				word = fmt.Sprint(n)
			}
		}
		if strings.HasSuffix(name, "UID_KHR") {
			word = strings.ReplaceAll(word, "-", "")
		}
		// clinfo shows how divisions round for floats alone.
		if word != "CL_NONE" && (word != "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT" || name == "CL_DEVICE_SINGLE_FP_CONFIG") {
			words = append(words, strings.NewReplacer("CL_TRUE", "true", "CL_FALSE", "false").Replace(word))
		}
	}
	slices.Sort(words)
	return words
}

func TestInfoAgreesWithClinfo(t *testing.T) {
	t.Setenv("GOCL_TEST_DRIVER", "off")
	var info struct {
		Platforms []struct {
			Properties map[string]any
			Devices    []struct {
				ID         string
				Properties map[string]any
			}
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(gocl(t, "", "info", "--json")))
	decoder.UseNumber()
	testenv.Check(t, decoder.Decode(&info))
	for _, p := range info.Platforms {
		for _, d := range p.Devices {
			compared := 0
			theirs := testenv.Must(exec.CommandContext(t.Context(), "clinfo", "--raw", "-d", d.ID).Output())
			for line := range strings.Lines(string(theirs)) {
				_, line, _ = strings.Cut(strings.TrimSpace(line), "CL_")
				name, want, _ := strings.Cut("CL_"+line, " ")
				ours, ok := d.Properties[name]
				if !ok {
					ours, ok = p.Properties[name]
				}
				if !ok || incomparable(name) {
					continue
				}
				compared++
				if got := strings.Join(items(ours), " "); !slices.Equal(canonical(name, got), canonical(name, want)) {
					t.Errorf("%s %s is %q, and clinfo has %q", d.ID, name, got, strings.TrimSpace(want))
				}
			}
			if t.Logf("%s: compared %d properties", d.ID, compared); compared < 60 {
				t.Error("that is too few")
			}
		}
	}
}

// incomparable reports the properties that two programs need not print alike.
func incomparable(name string) bool {
	return slices.Contains([]string{
		"CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_CLOCK_FREQUENCY", // some drivers measure these in each process
		"CL_DEVICE_LUID_KHR",                        // undefined outside Windows
		"CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", // its bits have been renamed
	}, name) || strings.HasSuffix(name, "_HANDLE_TYPES_KHR") // cl gives their numbers
}
