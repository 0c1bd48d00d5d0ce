package main

import (
	"strings"
	"testing"
)

const tiny = `<registry>
<types>
	<type category="define">typedef struct _cl_mem * <name>cl_mem</name>;</type>
	<type category="define">typedef <type>cl_bitfield</type> <name>cl_svm_mem_flags</name>;</type>
</types>
<enums name="ErrorCodes.0"><enum value="-30" name="CL_INVALID_VALUE"/></enums>
<enums name="cl_mem_flags"><enum bitpos="3" name="CL_sRGB"/><enum value="((cl_ulong) 0xFFULL)" name="CL_MAX"/></enums>
<commands><command>
	<proto><type>cl_mem</type> <name>clMake</name></proto>
	<param><type>cl_svm_mem_flags</type> <name>type</name></param>
	<param>const <type>char</type>** <name>file_names</name></param>
	<param><type>cl_int</type>* <name>errcode_ret</name></param>
	EXTRA
</command></commands>
<feature number="1.2"><require><command name="clMake"/></require></feature>
</registry>`

func TestGenerate(t *testing.T) {
	files, err := generate([]byte(strings.Replace(tiny, "EXTRA", "", 1)))
	if err != nil {
		t.Fatal(err)
	}
	for path, wanted := range map[string][]string{
		"ztypes":     {"type Mem uintptr", "type SVMMemFlags uint64"},
		"zconstants": {"SRGB = 1 << 3", "MAX  = (0xFF)"},
		"zcodes":     {"INVALID_VALUE Code = -30", `INVALID_VALUE: "CL_INVALID_VALUE"`},
		"zcore":      {"func Make(typeArg SVMMemFlags, fileNames **byte) (Mem, error) {", "(OpenCL 1.2)"},
	} {
		for _, want := range wanted {
			if text := string(files["cl/raw/"+path+".go"]); !strings.Contains(text, want) {
				t.Errorf("no %q in:\n%s", want, text)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	narrow := strings.Repeat("<param><type>cl_uint</type> <name>n</name></param>", 7)
	for xml, want := range map[string]string{"<html/>": "not an OpenCL API registry", strings.Replace(tiny, "EXTRA", narrow, 1): "darwin/arm64"} {
		if _, err := generate([]byte(xml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
