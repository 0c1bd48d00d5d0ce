package cl

import "github.com/gocl/gocl/cl/raw"

// PlatformInfo holds a platform's properties. Each field is the CL_PLATFORM_ query of the same name,
// and is zero if the platform does not answer it.
type PlatformInfo struct {
	Name, Vendor, Version, Profile string
	NumericVersion                 Version
	Extensions                     []string
	ExtensionsWithVersion          []NameVersion
	HostTimerResolution            int // nanoseconds
	ICDSuffix                      string
}

// DeviceInfo holds a device's properties. Each field is the CL_DEVICE_ query of the same name, or the
// CL_DRIVER_ one, and is zero if the device does not answer it. Sizes are in bytes unless noted.
type DeviceInfo struct {
	Name, Vendor, Version, DriverVersion, Profile string
	Type                                          DeviceType
	VendorID                                      int
	NumericVersion                                Version
	LatestConformanceVersionPassed                string
	Available, EndianLittle                       bool
	Extensions                                    []string
	ExtensionsWithVersion                         []NameVersion
	UUID, DriverUUID                              [raw.UUID_SIZE]byte
	LUID                                          [raw.LUID_SIZE]byte
	LUIDValid                                     bool
	NodeMask                                      int
	PCIBusInfo                                    raw.DevicePCIBusInfoKHR

	// Execution.
	MaxComputeUnits                    int
	MaxClockFrequency                  int // MHz
	MaxWorkItemDimensions              int
	MaxWorkItemSizes                   []int
	MaxWorkGroupSize                   int
	PreferredWorkGroupSizeMultiple     int
	NonUniformWorkGroupSupport         bool
	MaxNumSubGroups                    int
	SubGroupIndependentForwardProgress bool
	MaxParameterSize                   int
	ExecutionCapabilities              raw.DeviceExecCapabilities
	ProfilingTimerResolution           int // nanoseconds
	PrintfBufferSize                   int
	PreferredInteropUserSync           bool

	// Queues.
	QueueProperties, QueueOnHostProperties, QueueOnDeviceProperties raw.CommandQueueProperties
	QueueOnDevicePreferredSize, QueueOnDeviceMaxSize                int
	MaxOnDeviceQueues, MaxOnDeviceEvents                            int
	DeviceEnqueueCapabilities                                       raw.DeviceDeviceEnqueueCapabilities

	// Memory.
	AddressBits                                             int
	GlobalMemSize, MaxMemAllocSize                          int
	GlobalMemCacheType                                      raw.DeviceMemCacheType
	GlobalMemCacheSize, GlobalMemCachelineSize              int
	LocalMemType                                            raw.DeviceLocalMemType
	LocalMemSize                                            int
	MaxConstantBufferSize, MaxConstantArgs                  int
	MaxGlobalVariableSize, GlobalVariablePreferredTotalSize int
	MemBaseAddrAlign                                        int // bits
	MinDataTypeAlignSize                                    int
	HostUnifiedMemory, ErrorCorrectionSupport               bool
	SVMCapabilities                                         raw.DeviceSVMCapabilities
	AtomicMemoryCapabilities, AtomicFenceCapabilities       raw.DeviceAtomicCapabilities
	PreferredPlatformAtomicAlignment                        int
	PreferredGlobalAtomicAlignment                          int
	PreferredLocalAtomicAlignment                           int

	// Images, in pixels.
	ImageSupport                                       bool
	MaxReadImageArgs, MaxWriteImageArgs                int
	MaxReadWriteImageArgs, MaxSamplers                 int
	Image2DMaxWidth, Image2DMaxHeight                  int
	Image3DMaxWidth, Image3DMaxHeight, Image3DMaxDepth int
	ImageMaxBufferSize, ImageMaxArraySize              int
	ImagePitchAlignment, ImageBaseAddressAlignment     int

	// Pipes.
	PipeSupport                                               bool
	MaxPipeArgs, PipeMaxActiveReservations, PipeMaxPacketSize int

	// Arithmetic.
	HalfFPConfig, SingleFPConfig, DoubleFPConfig                                    raw.DeviceFPConfig
	PreferredVectorWidthChar, PreferredVectorWidthShort                             int
	PreferredVectorWidthInt, PreferredVectorWidthLong                               int
	PreferredVectorWidthHalf, PreferredVectorWidthFloat, PreferredVectorWidthDouble int
	NativeVectorWidthChar, NativeVectorWidthShort                                   int
	NativeVectorWidthInt, NativeVectorWidthLong                                     int
	NativeVectorWidthHalf, NativeVectorWidthFloat, NativeVectorWidthDouble          int
	IntegerDotProductCapabilities                                                   raw.DeviceIntegerDotProductCapabilities
	IntegerDotProductAccelerationProperties8Bit                                     raw.DeviceIntegerDotProductAccelerationProperties
	IntegerDotProductAccelerationProperties4x8BitPacked                             raw.DeviceIntegerDotProductAccelerationProperties

	// Programs.
	CompilerAvailable, LinkerAvailable                              bool
	OpenCLCVersion                                                  string
	OpenCLCAllVersions, OpenCLCFeatures                             []NameVersion
	GenericAddressSpaceSupport, WorkGroupCollectiveFunctionsSupport bool
	ILVersion                                                       string
	ILsWithVersion                                                  []NameVersion
	SPIRVExtendedInstructionSets, SPIRVExtensions                   []string
	SPIRVCapabilities                                               []uint32
	BuiltInKernels                                                  []string
	BuiltInKernelsWithVersion                                       []NameVersion

	// Sub-devices.
	PartitionMaxSubDevices             int
	PartitionProperties, PartitionType []raw.DevicePartitionProperty
	PartitionAffinityDomain            raw.DeviceAffinityDomain
}
