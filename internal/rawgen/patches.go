package main

// What the registry does not say, or says in C that has no Go form.

// basicTypes maps C's own types, and those of other APIs, to Go.
var basicTypes = map[string]string{
	"char": "byte", "unsigned char": "byte", "int": "int32", "unsigned int": "uint32",
	"size_t": "uintptr", "intptr_t": "uintptr",
	"cl_char": "int8", "cl_uchar": "uint8", "cl_short": "int16", "cl_ushort": "uint16", "cl_half": "uint16",
	"cl_int": "int32", "cl_uint": "uint32", "cl_long": "int64", "cl_ulong": "uint64",
	"cl_float": "float32", "cl_double": "float64", "cl_bitfield": "uint64", "cl_properties": "uint64",
	"cl_GLint": "int32", "cl_GLenum": "uint32", "cl_GLuint": "uint32",
	"UINT": "uint32", "HANDLE": "uintptr", "D3DFORMAT": "uint32", "DXGI_FORMAT": "uint32", "VASurfaceID": "uint32",
}

// opaqueTypes are only ever pointed to.
var opaqueTypes = set("void", "cl_icd_dispatch", "VAImageFormat", "IDirect3DSurface9",
	"ID3D10Buffer", "ID3D10Texture2D", "ID3D10Texture3D", "ID3D11Buffer", "ID3D11Texture2D", "ID3D11Texture3D")

// spellings gives the words of type names that are not simply capitalised.
var spellings = map[string]string{
	"id": "ID", "khr": "KHR", "ext": "EXT", "intel": "INTEL", "arm": "ARM", "img": "IMG", "qcom": "QCOM",
	"gl": "GL", "GLsync": "GLSync", "egl": "EGL", "svm": "SVM", "fp": "FP", "pci": "PCI", "api": "API", "va": "VA",
	"d3d10": "D3D10", "d3d11": "D3D11", "dx9": "DX9", "icdl": "ICDL",
	"CLeglImageKHR": "EGLImageKHR", "CLeglDisplayKHR": "EGLDisplayKHR", "CLeglSyncKHR": "EGLSyncKHR",
}

// constantValues replaces values that rely on C's conversions or on its preprocessor.
var constantValues = map[string]string{
	"CL_PARTITION_BY_NAMES_LIST_END_EXT":    "math.MaxUint64",
	"CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM": "math.MaxUint64",
	"CL_ICD2_TAG_KHR":                       "0x4F50454E434C3331",
}

// variableValues are the constants that Go can only hold in variables.
var variableValues = map[string]string{
	"CL_NAN":       "float32(math.NaN())",
	"CL_HUGE_VALF": "float32(math.Inf(1))",
	"CL_INFINITY":  "float32(math.Inf(1))",
	"CL_HUGE_VAL":  "math.Inf(1)",
}

// startsCompiler lists the commands in which drivers start up or run their compiler, and so may
// replace signal handlers.
var startsCompiler = set("clGetPlatformIDs", "clGetDeviceIDs", "clCreateContext", "clCreateContextFromType",
	"clCreateProgramWithBinary", "clCreateProgramWithIL", "clCreateProgramWithILKHR",
	"clBuildProgram", "clCompileProgram", "clLinkProgram", "clGetProgramInfo")

// stableSince gives the revision from which an experimental extension has had the parameter lists of
// the registry. The others need the registry's own revision.
var stableSince = map[string]string{
	"cl_khr_command_buffer":                  "0.9.5",
	"cl_khr_command_buffer_mutable_dispatch": "0.9.2",
}

func set(names ...string) map[string]bool {
	m := map[string]bool{}
	for _, name := range names {
		m[name] = true
	}
	return m
}
