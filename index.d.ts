// Generated from lib/ by `npm run build`.
/// <reference lib="esnext.disposable" />
/// <reference lib="es2020" />

/** `CL_NAME_VERSION_MAX_NAME_SIZE`. */
declare const NAME_VERSION_MAX_NAME_SIZE = 64;
/** `CL_FALSE`. */
declare const FALSE = 0;
/** `CL_TRUE`. */
declare const TRUE = 1;
/** `CL_BLOCKING`. */
declare const BLOCKING = 1;
/** `CL_NON_BLOCKING`. */
declare const NON_BLOCKING = 0;
/** `CL_PLATFORM_PROFILE`. */
declare const PLATFORM_PROFILE = 2304;
/** `CL_PLATFORM_VERSION`. */
declare const PLATFORM_VERSION = 2305;
/** `CL_PLATFORM_NAME`. */
declare const PLATFORM_NAME = 2306;
/** `CL_PLATFORM_VENDOR`. */
declare const PLATFORM_VENDOR = 2307;
/** `CL_PLATFORM_EXTENSIONS`. */
declare const PLATFORM_EXTENSIONS = 2308;
/** `CL_PLATFORM_HOST_TIMER_RESOLUTION`. */
declare const PLATFORM_HOST_TIMER_RESOLUTION = 2309;
/** `CL_PLATFORM_NUMERIC_VERSION`. */
declare const PLATFORM_NUMERIC_VERSION = 2310;
/** `CL_PLATFORM_EXTENSIONS_WITH_VERSION`. */
declare const PLATFORM_EXTENSIONS_WITH_VERSION = 2311;
/** `CL_DEVICE_TYPE_DEFAULT`. */
declare const DEVICE_TYPE_DEFAULT = 1;
/** `CL_DEVICE_TYPE_CPU`. */
declare const DEVICE_TYPE_CPU = 2;
/** `CL_DEVICE_TYPE_GPU`. */
declare const DEVICE_TYPE_GPU = 4;
/** `CL_DEVICE_TYPE_ACCELERATOR`. */
declare const DEVICE_TYPE_ACCELERATOR = 8;
/** `CL_DEVICE_TYPE_CUSTOM`. */
declare const DEVICE_TYPE_CUSTOM = 16;
/** `CL_DEVICE_TYPE_ALL`. */
declare const DEVICE_TYPE_ALL = 4294967295;
/** `CL_DEVICE_TYPE`. */
declare const DEVICE_TYPE = 4096;
/** `CL_DEVICE_VENDOR_ID`. */
declare const DEVICE_VENDOR_ID = 4097;
/** `CL_DEVICE_MAX_COMPUTE_UNITS`. */
declare const DEVICE_MAX_COMPUTE_UNITS = 4098;
/** `CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS`. */
declare const DEVICE_MAX_WORK_ITEM_DIMENSIONS = 4099;
/** `CL_DEVICE_MAX_WORK_GROUP_SIZE`. */
declare const DEVICE_MAX_WORK_GROUP_SIZE = 4100;
/** `CL_DEVICE_MAX_WORK_ITEM_SIZES`. */
declare const DEVICE_MAX_WORK_ITEM_SIZES = 4101;
/** `CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR`. */
declare const DEVICE_PREFERRED_VECTOR_WIDTH_CHAR = 4102;
/** `CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT`. */
declare const DEVICE_PREFERRED_VECTOR_WIDTH_SHORT = 4103;
/** `CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT`. */
declare const DEVICE_PREFERRED_VECTOR_WIDTH_INT = 4104;
/** `CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG`. */
declare const DEVICE_PREFERRED_VECTOR_WIDTH_LONG = 4105;
/** `CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT`. */
declare const DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT = 4106;
/** `CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE`. */
declare const DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE = 4107;
/** `CL_DEVICE_MAX_CLOCK_FREQUENCY`. */
declare const DEVICE_MAX_CLOCK_FREQUENCY = 4108;
/** `CL_DEVICE_ADDRESS_BITS`. */
declare const DEVICE_ADDRESS_BITS = 4109;
/** `CL_DEVICE_MAX_READ_IMAGE_ARGS`. */
declare const DEVICE_MAX_READ_IMAGE_ARGS = 4110;
/** `CL_DEVICE_MAX_WRITE_IMAGE_ARGS`. */
declare const DEVICE_MAX_WRITE_IMAGE_ARGS = 4111;
/** `CL_DEVICE_MAX_MEM_ALLOC_SIZE`. */
declare const DEVICE_MAX_MEM_ALLOC_SIZE = 4112;
/** `CL_DEVICE_IMAGE2D_MAX_WIDTH`. */
declare const DEVICE_IMAGE2D_MAX_WIDTH = 4113;
/** `CL_DEVICE_IMAGE2D_MAX_HEIGHT`. */
declare const DEVICE_IMAGE2D_MAX_HEIGHT = 4114;
/** `CL_DEVICE_IMAGE3D_MAX_WIDTH`. */
declare const DEVICE_IMAGE3D_MAX_WIDTH = 4115;
/** `CL_DEVICE_IMAGE3D_MAX_HEIGHT`. */
declare const DEVICE_IMAGE3D_MAX_HEIGHT = 4116;
/** `CL_DEVICE_IMAGE3D_MAX_DEPTH`. */
declare const DEVICE_IMAGE3D_MAX_DEPTH = 4117;
/** `CL_DEVICE_IMAGE_SUPPORT`. */
declare const DEVICE_IMAGE_SUPPORT = 4118;
/** `CL_DEVICE_MAX_PARAMETER_SIZE`. */
declare const DEVICE_MAX_PARAMETER_SIZE = 4119;
/** `CL_DEVICE_MAX_SAMPLERS`. */
declare const DEVICE_MAX_SAMPLERS = 4120;
/** `CL_DEVICE_MEM_BASE_ADDR_ALIGN`. */
declare const DEVICE_MEM_BASE_ADDR_ALIGN = 4121;
/** `CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE`. */
declare const DEVICE_MIN_DATA_TYPE_ALIGN_SIZE = 4122;
/** `CL_DEVICE_SINGLE_FP_CONFIG`. */
declare const DEVICE_SINGLE_FP_CONFIG = 4123;
/** `CL_DEVICE_GLOBAL_MEM_CACHE_TYPE`. */
declare const DEVICE_GLOBAL_MEM_CACHE_TYPE = 4124;
/** `CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE`. */
declare const DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 4125;
/** `CL_DEVICE_GLOBAL_MEM_CACHE_SIZE`. */
declare const DEVICE_GLOBAL_MEM_CACHE_SIZE = 4126;
/** `CL_DEVICE_GLOBAL_MEM_SIZE`. */
declare const DEVICE_GLOBAL_MEM_SIZE = 4127;
/** `CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE`. */
declare const DEVICE_MAX_CONSTANT_BUFFER_SIZE = 4128;
/** `CL_DEVICE_MAX_CONSTANT_ARGS`. */
declare const DEVICE_MAX_CONSTANT_ARGS = 4129;
/** `CL_DEVICE_LOCAL_MEM_TYPE`. */
declare const DEVICE_LOCAL_MEM_TYPE = 4130;
/** `CL_DEVICE_LOCAL_MEM_SIZE`. */
declare const DEVICE_LOCAL_MEM_SIZE = 4131;
/** `CL_DEVICE_ERROR_CORRECTION_SUPPORT`. */
declare const DEVICE_ERROR_CORRECTION_SUPPORT = 4132;
/** `CL_DEVICE_PROFILING_TIMER_RESOLUTION`. */
declare const DEVICE_PROFILING_TIMER_RESOLUTION = 4133;
/** `CL_DEVICE_ENDIAN_LITTLE`. */
declare const DEVICE_ENDIAN_LITTLE = 4134;
/** `CL_DEVICE_AVAILABLE`. */
declare const DEVICE_AVAILABLE = 4135;
/** `CL_DEVICE_COMPILER_AVAILABLE`. */
declare const DEVICE_COMPILER_AVAILABLE = 4136;
/** `CL_DEVICE_EXECUTION_CAPABILITIES`. */
declare const DEVICE_EXECUTION_CAPABILITIES = 4137;
/** `CL_DEVICE_QUEUE_PROPERTIES`. */
declare const DEVICE_QUEUE_PROPERTIES = 4138;
/** `CL_DEVICE_QUEUE_ON_HOST_PROPERTIES`. */
declare const DEVICE_QUEUE_ON_HOST_PROPERTIES = 4138;
/** `CL_DEVICE_NAME`. */
declare const DEVICE_NAME = 4139;
/** `CL_DEVICE_VENDOR`. */
declare const DEVICE_VENDOR = 4140;
/** `CL_DRIVER_VERSION`. */
declare const DRIVER_VERSION = 4141;
/** `CL_DEVICE_PROFILE`. */
declare const DEVICE_PROFILE = 4142;
/** `CL_DEVICE_VERSION`. */
declare const DEVICE_VERSION = 4143;
/** `CL_DEVICE_EXTENSIONS`. */
declare const DEVICE_EXTENSIONS = 4144;
/** `CL_DEVICE_PLATFORM`. */
declare const DEVICE_PLATFORM = 4145;
/** `CL_DEVICE_DOUBLE_FP_CONFIG`. */
declare const DEVICE_DOUBLE_FP_CONFIG = 4146;
/** `CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF`. */
declare const DEVICE_PREFERRED_VECTOR_WIDTH_HALF = 4148;
/** `CL_DEVICE_HOST_UNIFIED_MEMORY`. */
declare const DEVICE_HOST_UNIFIED_MEMORY = 4149;
/** `CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR`. */
declare const DEVICE_NATIVE_VECTOR_WIDTH_CHAR = 4150;
/** `CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT`. */
declare const DEVICE_NATIVE_VECTOR_WIDTH_SHORT = 4151;
/** `CL_DEVICE_NATIVE_VECTOR_WIDTH_INT`. */
declare const DEVICE_NATIVE_VECTOR_WIDTH_INT = 4152;
/** `CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG`. */
declare const DEVICE_NATIVE_VECTOR_WIDTH_LONG = 4153;
/** `CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT`. */
declare const DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 4154;
/** `CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE`. */
declare const DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 4155;
/** `CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF`. */
declare const DEVICE_NATIVE_VECTOR_WIDTH_HALF = 4156;
/** `CL_DEVICE_OPENCL_C_VERSION`. */
declare const DEVICE_OPENCL_C_VERSION = 4157;
/** `CL_DEVICE_LINKER_AVAILABLE`. */
declare const DEVICE_LINKER_AVAILABLE = 4158;
/** `CL_DEVICE_BUILT_IN_KERNELS`. */
declare const DEVICE_BUILT_IN_KERNELS = 4159;
/** `CL_DEVICE_IMAGE_MAX_BUFFER_SIZE`. */
declare const DEVICE_IMAGE_MAX_BUFFER_SIZE = 4160;
/** `CL_DEVICE_IMAGE_MAX_ARRAY_SIZE`. */
declare const DEVICE_IMAGE_MAX_ARRAY_SIZE = 4161;
/** `CL_DEVICE_PARENT_DEVICE`. */
declare const DEVICE_PARENT_DEVICE = 4162;
/** `CL_DEVICE_PARTITION_MAX_SUB_DEVICES`. */
declare const DEVICE_PARTITION_MAX_SUB_DEVICES = 4163;
/** `CL_DEVICE_PARTITION_PROPERTIES`. */
declare const DEVICE_PARTITION_PROPERTIES = 4164;
/** `CL_DEVICE_PARTITION_AFFINITY_DOMAIN`. */
declare const DEVICE_PARTITION_AFFINITY_DOMAIN = 4165;
/** `CL_DEVICE_PARTITION_TYPE`. */
declare const DEVICE_PARTITION_TYPE = 4166;
/** `CL_DEVICE_REFERENCE_COUNT`. */
declare const DEVICE_REFERENCE_COUNT = 4167;
/** `CL_DEVICE_PREFERRED_INTEROP_USER_SYNC`. */
declare const DEVICE_PREFERRED_INTEROP_USER_SYNC = 4168;
/** `CL_DEVICE_PRINTF_BUFFER_SIZE`. */
declare const DEVICE_PRINTF_BUFFER_SIZE = 4169;
/** `CL_DEVICE_IMAGE_PITCH_ALIGNMENT`. */
declare const DEVICE_IMAGE_PITCH_ALIGNMENT = 4170;
/** `CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT`. */
declare const DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT = 4171;
/** `CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS`. */
declare const DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 4172;
/** `CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE`. */
declare const DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 4173;
/** `CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES`. */
declare const DEVICE_QUEUE_ON_DEVICE_PROPERTIES = 4174;
/** `CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE`. */
declare const DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE = 4175;
/** `CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE`. */
declare const DEVICE_QUEUE_ON_DEVICE_MAX_SIZE = 4176;
/** `CL_DEVICE_MAX_ON_DEVICE_QUEUES`. */
declare const DEVICE_MAX_ON_DEVICE_QUEUES = 4177;
/** `CL_DEVICE_MAX_ON_DEVICE_EVENTS`. */
declare const DEVICE_MAX_ON_DEVICE_EVENTS = 4178;
/** `CL_DEVICE_SVM_CAPABILITIES`. */
declare const DEVICE_SVM_CAPABILITIES = 4179;
/** `CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE`. */
declare const DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 4180;
/** `CL_DEVICE_MAX_PIPE_ARGS`. */
declare const DEVICE_MAX_PIPE_ARGS = 4181;
/** `CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS`. */
declare const DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS = 4182;
/** `CL_DEVICE_PIPE_MAX_PACKET_SIZE`. */
declare const DEVICE_PIPE_MAX_PACKET_SIZE = 4183;
/** `CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT`. */
declare const DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 4184;
/** `CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT`. */
declare const DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 4185;
/** `CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT`. */
declare const DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 4186;
/** `CL_DEVICE_IL_VERSION`. */
declare const DEVICE_IL_VERSION = 4187;
/** `CL_DEVICE_MAX_NUM_SUB_GROUPS`. */
declare const DEVICE_MAX_NUM_SUB_GROUPS = 4188;
/** `CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS`. */
declare const DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 4189;
/** `CL_DEVICE_NUMERIC_VERSION`. */
declare const DEVICE_NUMERIC_VERSION = 4190;
/** `CL_DEVICE_EXTENSIONS_WITH_VERSION`. */
declare const DEVICE_EXTENSIONS_WITH_VERSION = 4192;
/** `CL_DEVICE_ILS_WITH_VERSION`. */
declare const DEVICE_ILS_WITH_VERSION = 4193;
/** `CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION`. */
declare const DEVICE_BUILT_IN_KERNELS_WITH_VERSION = 4194;
/** `CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES`. */
declare const DEVICE_ATOMIC_MEMORY_CAPABILITIES = 4195;
/** `CL_DEVICE_ATOMIC_FENCE_CAPABILITIES`. */
declare const DEVICE_ATOMIC_FENCE_CAPABILITIES = 4196;
/** `CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT`. */
declare const DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 4197;
/** `CL_DEVICE_OPENCL_C_ALL_VERSIONS`. */
declare const DEVICE_OPENCL_C_ALL_VERSIONS = 4198;
/** `CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE`. */
declare const DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 4199;
/** `CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT`. */
declare const DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 4200;
/** `CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT`. */
declare const DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 4201;
/** `CL_DEVICE_OPENCL_C_FEATURES`. */
declare const DEVICE_OPENCL_C_FEATURES = 4207;
/** `CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES`. */
declare const DEVICE_DEVICE_ENQUEUE_CAPABILITIES = 4208;
/** `CL_DEVICE_PIPE_SUPPORT`. */
declare const DEVICE_PIPE_SUPPORT = 4209;
/** `CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED`. */
declare const DEVICE_LATEST_CONFORMANCE_VERSION_PASSED = 4210;
/** `CL_FP_DENORM`. */
declare const FP_DENORM = 1;
/** `CL_FP_INF_NAN`. */
declare const FP_INF_NAN = 2;
/** `CL_FP_ROUND_TO_NEAREST`. */
declare const FP_ROUND_TO_NEAREST = 4;
/** `CL_FP_ROUND_TO_ZERO`. */
declare const FP_ROUND_TO_ZERO = 8;
/** `CL_FP_ROUND_TO_INF`. */
declare const FP_ROUND_TO_INF = 16;
/** `CL_FP_FMA`. */
declare const FP_FMA = 32;
/** `CL_FP_SOFT_FLOAT`. */
declare const FP_SOFT_FLOAT = 64;
/** `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT`. */
declare const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 128;
/** `CL_NONE`. */
declare const NONE = 0;
/** `CL_READ_ONLY_CACHE`. */
declare const READ_ONLY_CACHE = 1;
/** `CL_READ_WRITE_CACHE`. */
declare const READ_WRITE_CACHE = 2;
/** `CL_LOCAL`. */
declare const LOCAL = 1;
/** `CL_GLOBAL`. */
declare const GLOBAL = 2;
/** `CL_EXEC_KERNEL`. */
declare const EXEC_KERNEL = 1;
/** `CL_EXEC_NATIVE_KERNEL`. */
declare const EXEC_NATIVE_KERNEL = 2;
/** `CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE`. */
declare const QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1;
/** `CL_QUEUE_PROFILING_ENABLE`. */
declare const QUEUE_PROFILING_ENABLE = 2;
/** `CL_QUEUE_ON_DEVICE`. */
declare const QUEUE_ON_DEVICE = 4;
/** `CL_QUEUE_ON_DEVICE_DEFAULT`. */
declare const QUEUE_ON_DEVICE_DEFAULT = 8;
/** `CL_CONTEXT_REFERENCE_COUNT`. */
declare const CONTEXT_REFERENCE_COUNT = 4224;
/** `CL_CONTEXT_DEVICES`. */
declare const CONTEXT_DEVICES = 4225;
/** `CL_CONTEXT_PROPERTIES`. */
declare const CONTEXT_PROPERTIES = 4226;
/** `CL_CONTEXT_NUM_DEVICES`. */
declare const CONTEXT_NUM_DEVICES = 4227;
/** `CL_CONTEXT_PLATFORM`. */
declare const CONTEXT_PLATFORM = 4228;
/** `CL_CONTEXT_INTEROP_USER_SYNC`. */
declare const CONTEXT_INTEROP_USER_SYNC = 4229;
/** `CL_DEVICE_PARTITION_EQUALLY`. */
declare const DEVICE_PARTITION_EQUALLY = 4230;
/** `CL_DEVICE_PARTITION_BY_COUNTS`. */
declare const DEVICE_PARTITION_BY_COUNTS = 4231;
/** `CL_DEVICE_PARTITION_BY_COUNTS_LIST_END`. */
declare const DEVICE_PARTITION_BY_COUNTS_LIST_END = 0;
/** `CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN`. */
declare const DEVICE_PARTITION_BY_AFFINITY_DOMAIN = 4232;
/** `CL_DEVICE_AFFINITY_DOMAIN_NUMA`. */
declare const DEVICE_AFFINITY_DOMAIN_NUMA = 1;
/** `CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE`. */
declare const DEVICE_AFFINITY_DOMAIN_L4_CACHE = 2;
/** `CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE`. */
declare const DEVICE_AFFINITY_DOMAIN_L3_CACHE = 4;
/** `CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE`. */
declare const DEVICE_AFFINITY_DOMAIN_L2_CACHE = 8;
/** `CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE`. */
declare const DEVICE_AFFINITY_DOMAIN_L1_CACHE = 16;
/** `CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE`. */
declare const DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE = 32;
/** `CL_DEVICE_SVM_COARSE_GRAIN_BUFFER`. */
declare const DEVICE_SVM_COARSE_GRAIN_BUFFER = 1;
/** `CL_DEVICE_SVM_FINE_GRAIN_BUFFER`. */
declare const DEVICE_SVM_FINE_GRAIN_BUFFER = 2;
/** `CL_DEVICE_SVM_FINE_GRAIN_SYSTEM`. */
declare const DEVICE_SVM_FINE_GRAIN_SYSTEM = 4;
/** `CL_DEVICE_SVM_ATOMICS`. */
declare const DEVICE_SVM_ATOMICS = 8;
/** `CL_QUEUE_CONTEXT`. */
declare const QUEUE_CONTEXT = 4240;
/** `CL_QUEUE_DEVICE`. */
declare const QUEUE_DEVICE = 4241;
/** `CL_QUEUE_REFERENCE_COUNT`. */
declare const QUEUE_REFERENCE_COUNT = 4242;
/** `CL_QUEUE_PROPERTIES`. */
declare const QUEUE_PROPERTIES = 4243;
/** `CL_QUEUE_SIZE`. */
declare const QUEUE_SIZE = 4244;
/** `CL_QUEUE_DEVICE_DEFAULT`. */
declare const QUEUE_DEVICE_DEFAULT = 4245;
/** `CL_QUEUE_PROPERTIES_ARRAY`. */
declare const QUEUE_PROPERTIES_ARRAY = 4248;
/** `CL_MEM_READ_WRITE`. */
declare const MEM_READ_WRITE = 1;
/** `CL_MEM_WRITE_ONLY`. */
declare const MEM_WRITE_ONLY = 2;
/** `CL_MEM_READ_ONLY`. */
declare const MEM_READ_ONLY = 4;
/** `CL_MEM_USE_HOST_PTR`. */
declare const MEM_USE_HOST_PTR = 8;
/** `CL_MEM_ALLOC_HOST_PTR`. */
declare const MEM_ALLOC_HOST_PTR = 16;
/** `CL_MEM_COPY_HOST_PTR`. */
declare const MEM_COPY_HOST_PTR = 32;
/** `CL_MEM_HOST_WRITE_ONLY`. */
declare const MEM_HOST_WRITE_ONLY = 128;
/** `CL_MEM_HOST_READ_ONLY`. */
declare const MEM_HOST_READ_ONLY = 256;
/** `CL_MEM_HOST_NO_ACCESS`. */
declare const MEM_HOST_NO_ACCESS = 512;
/** `CL_MEM_SVM_FINE_GRAIN_BUFFER`. */
declare const MEM_SVM_FINE_GRAIN_BUFFER = 1024;
/** `CL_MEM_SVM_ATOMICS`. */
declare const MEM_SVM_ATOMICS = 2048;
/** `CL_MEM_KERNEL_READ_AND_WRITE`. */
declare const MEM_KERNEL_READ_AND_WRITE = 4096;
/** `CL_MIGRATE_MEM_OBJECT_HOST`. */
declare const MIGRATE_MEM_OBJECT_HOST = 1;
/** `CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED`. */
declare const MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED = 2;
/** `CL_R`. */
declare const R = 4272;
/** `CL_A`. */
declare const A = 4273;
/** `CL_RG`. */
declare const RG = 4274;
/** `CL_RA`. */
declare const RA = 4275;
/** `CL_RGB`. */
declare const RGB = 4276;
/** `CL_RGBA`. */
declare const RGBA = 4277;
/** `CL_BGRA`. */
declare const BGRA = 4278;
/** `CL_ARGB`. */
declare const ARGB = 4279;
/** `CL_INTENSITY`. */
declare const INTENSITY = 4280;
/** `CL_LUMINANCE`. */
declare const LUMINANCE = 4281;
/** `CL_Rx`. */
declare const Rx = 4282;
/** `CL_RGx`. */
declare const RGx = 4283;
/** `CL_RGBx`. */
declare const RGBx = 4284;
/** `CL_DEPTH`. */
declare const DEPTH = 4285;
/** `CL_DEPTH_STENCIL`. */
declare const DEPTH_STENCIL = 4286;
/** `CL_sRGB`. */
declare const sRGB = 4287;
/** `CL_sRGBx`. */
declare const sRGBx = 4288;
/** `CL_sRGBA`. */
declare const sRGBA = 4289;
/** `CL_sBGRA`. */
declare const sBGRA = 4290;
/** `CL_ABGR`. */
declare const ABGR = 4291;
/** `CL_SNORM_INT8`. */
declare const SNORM_INT8 = 4304;
/** `CL_SNORM_INT16`. */
declare const SNORM_INT16 = 4305;
/** `CL_UNORM_INT8`. */
declare const UNORM_INT8 = 4306;
/** `CL_UNORM_INT16`. */
declare const UNORM_INT16 = 4307;
/** `CL_UNORM_SHORT_565`. */
declare const UNORM_SHORT_565 = 4308;
/** `CL_UNORM_SHORT_555`. */
declare const UNORM_SHORT_555 = 4309;
/** `CL_UNORM_INT_101010`. */
declare const UNORM_INT_101010 = 4310;
/** `CL_SIGNED_INT8`. */
declare const SIGNED_INT8 = 4311;
/** `CL_SIGNED_INT16`. */
declare const SIGNED_INT16 = 4312;
/** `CL_SIGNED_INT32`. */
declare const SIGNED_INT32 = 4313;
/** `CL_UNSIGNED_INT8`. */
declare const UNSIGNED_INT8 = 4314;
/** `CL_UNSIGNED_INT16`. */
declare const UNSIGNED_INT16 = 4315;
/** `CL_UNSIGNED_INT32`. */
declare const UNSIGNED_INT32 = 4316;
/** `CL_HALF_FLOAT`. */
declare const HALF_FLOAT = 4317;
/** `CL_FLOAT`. */
declare const FLOAT = 4318;
/** `CL_UNORM_INT24`. */
declare const UNORM_INT24 = 4319;
/** `CL_UNORM_INT_101010_2`. */
declare const UNORM_INT_101010_2 = 4320;
/** `CL_MEM_OBJECT_BUFFER`. */
declare const MEM_OBJECT_BUFFER = 4336;
/** `CL_MEM_OBJECT_IMAGE2D`. */
declare const MEM_OBJECT_IMAGE2D = 4337;
/** `CL_MEM_OBJECT_IMAGE3D`. */
declare const MEM_OBJECT_IMAGE3D = 4338;
/** `CL_MEM_OBJECT_IMAGE2D_ARRAY`. */
declare const MEM_OBJECT_IMAGE2D_ARRAY = 4339;
/** `CL_MEM_OBJECT_IMAGE1D`. */
declare const MEM_OBJECT_IMAGE1D = 4340;
/** `CL_MEM_OBJECT_IMAGE1D_ARRAY`. */
declare const MEM_OBJECT_IMAGE1D_ARRAY = 4341;
/** `CL_MEM_OBJECT_IMAGE1D_BUFFER`. */
declare const MEM_OBJECT_IMAGE1D_BUFFER = 4342;
/** `CL_MEM_OBJECT_PIPE`. */
declare const MEM_OBJECT_PIPE = 4343;
/** `CL_MEM_TYPE`. */
declare const MEM_TYPE = 4352;
/** `CL_MEM_FLAGS`. */
declare const MEM_FLAGS = 4353;
/** `CL_MEM_SIZE`. */
declare const MEM_SIZE = 4354;
/** `CL_MEM_HOST_PTR`. */
declare const MEM_HOST_PTR = 4355;
/** `CL_MEM_MAP_COUNT`. */
declare const MEM_MAP_COUNT = 4356;
/** `CL_MEM_REFERENCE_COUNT`. */
declare const MEM_REFERENCE_COUNT = 4357;
/** `CL_MEM_CONTEXT`. */
declare const MEM_CONTEXT = 4358;
/** `CL_MEM_ASSOCIATED_MEMOBJECT`. */
declare const MEM_ASSOCIATED_MEMOBJECT = 4359;
/** `CL_MEM_OFFSET`. */
declare const MEM_OFFSET = 4360;
/** `CL_MEM_USES_SVM_POINTER`. */
declare const MEM_USES_SVM_POINTER = 4361;
/** `CL_MEM_PROPERTIES`. */
declare const MEM_PROPERTIES = 4362;
/** `CL_IMAGE_FORMAT`. */
declare const IMAGE_FORMAT = 4368;
/** `CL_IMAGE_ELEMENT_SIZE`. */
declare const IMAGE_ELEMENT_SIZE = 4369;
/** `CL_IMAGE_ROW_PITCH`. */
declare const IMAGE_ROW_PITCH = 4370;
/** `CL_IMAGE_SLICE_PITCH`. */
declare const IMAGE_SLICE_PITCH = 4371;
/** `CL_IMAGE_WIDTH`. */
declare const IMAGE_WIDTH = 4372;
/** `CL_IMAGE_HEIGHT`. */
declare const IMAGE_HEIGHT = 4373;
/** `CL_IMAGE_DEPTH`. */
declare const IMAGE_DEPTH = 4374;
/** `CL_IMAGE_ARRAY_SIZE`. */
declare const IMAGE_ARRAY_SIZE = 4375;
/** `CL_IMAGE_BUFFER`. */
declare const IMAGE_BUFFER = 4376;
/** `CL_IMAGE_NUM_MIP_LEVELS`. */
declare const IMAGE_NUM_MIP_LEVELS = 4377;
/** `CL_IMAGE_NUM_SAMPLES`. */
declare const IMAGE_NUM_SAMPLES = 4378;
/** `CL_PIPE_PACKET_SIZE`. */
declare const PIPE_PACKET_SIZE = 4384;
/** `CL_PIPE_MAX_PACKETS`. */
declare const PIPE_MAX_PACKETS = 4385;
/** `CL_PIPE_PROPERTIES`. */
declare const PIPE_PROPERTIES = 4386;
/** `CL_ADDRESS_NONE`. */
declare const ADDRESS_NONE = 4400;
/** `CL_ADDRESS_CLAMP_TO_EDGE`. */
declare const ADDRESS_CLAMP_TO_EDGE = 4401;
/** `CL_ADDRESS_CLAMP`. */
declare const ADDRESS_CLAMP = 4402;
/** `CL_ADDRESS_REPEAT`. */
declare const ADDRESS_REPEAT = 4403;
/** `CL_ADDRESS_MIRRORED_REPEAT`. */
declare const ADDRESS_MIRRORED_REPEAT = 4404;
/** `CL_FILTER_NEAREST`. */
declare const FILTER_NEAREST = 4416;
/** `CL_FILTER_LINEAR`. */
declare const FILTER_LINEAR = 4417;
/** `CL_SAMPLER_REFERENCE_COUNT`. */
declare const SAMPLER_REFERENCE_COUNT = 4432;
/** `CL_SAMPLER_CONTEXT`. */
declare const SAMPLER_CONTEXT = 4433;
/** `CL_SAMPLER_NORMALIZED_COORDS`. */
declare const SAMPLER_NORMALIZED_COORDS = 4434;
/** `CL_SAMPLER_ADDRESSING_MODE`. */
declare const SAMPLER_ADDRESSING_MODE = 4435;
/** `CL_SAMPLER_FILTER_MODE`. */
declare const SAMPLER_FILTER_MODE = 4436;
/** `CL_SAMPLER_MIP_FILTER_MODE`. */
declare const SAMPLER_MIP_FILTER_MODE = 4437;
/** `CL_SAMPLER_LOD_MIN`. */
declare const SAMPLER_LOD_MIN = 4438;
/** `CL_SAMPLER_LOD_MAX`. */
declare const SAMPLER_LOD_MAX = 4439;
/** `CL_SAMPLER_PROPERTIES`. */
declare const SAMPLER_PROPERTIES = 4440;
/** `CL_MAP_READ`. */
declare const MAP_READ = 1;
/** `CL_MAP_WRITE`. */
declare const MAP_WRITE = 2;
/** `CL_MAP_WRITE_INVALIDATE_REGION`. */
declare const MAP_WRITE_INVALIDATE_REGION = 4;
/** `CL_PROGRAM_REFERENCE_COUNT`. */
declare const PROGRAM_REFERENCE_COUNT = 4448;
/** `CL_PROGRAM_CONTEXT`. */
declare const PROGRAM_CONTEXT = 4449;
/** `CL_PROGRAM_NUM_DEVICES`. */
declare const PROGRAM_NUM_DEVICES = 4450;
/** `CL_PROGRAM_DEVICES`. */
declare const PROGRAM_DEVICES = 4451;
/** `CL_PROGRAM_SOURCE`. */
declare const PROGRAM_SOURCE = 4452;
/** `CL_PROGRAM_BINARY_SIZES`. */
declare const PROGRAM_BINARY_SIZES = 4453;
/** `CL_PROGRAM_BINARIES`. */
declare const PROGRAM_BINARIES = 4454;
/** `CL_PROGRAM_NUM_KERNELS`. */
declare const PROGRAM_NUM_KERNELS = 4455;
/** `CL_PROGRAM_KERNEL_NAMES`. */
declare const PROGRAM_KERNEL_NAMES = 4456;
/** `CL_PROGRAM_IL`. */
declare const PROGRAM_IL = 4457;
/** `CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT`. */
declare const PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT = 4458;
/** `CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT`. */
declare const PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT = 4459;
/** `CL_PROGRAM_BUILD_STATUS`. */
declare const PROGRAM_BUILD_STATUS = 4481;
/** `CL_PROGRAM_BUILD_OPTIONS`. */
declare const PROGRAM_BUILD_OPTIONS = 4482;
/** `CL_PROGRAM_BUILD_LOG`. */
declare const PROGRAM_BUILD_LOG = 4483;
/** `CL_PROGRAM_BINARY_TYPE`. */
declare const PROGRAM_BINARY_TYPE = 4484;
/** `CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE`. */
declare const PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE = 4485;
/** `CL_PROGRAM_BINARY_TYPE_NONE`. */
declare const PROGRAM_BINARY_TYPE_NONE = 0;
/** `CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT`. */
declare const PROGRAM_BINARY_TYPE_COMPILED_OBJECT = 1;
/** `CL_PROGRAM_BINARY_TYPE_LIBRARY`. */
declare const PROGRAM_BINARY_TYPE_LIBRARY = 2;
/** `CL_PROGRAM_BINARY_TYPE_EXECUTABLE`. */
declare const PROGRAM_BINARY_TYPE_EXECUTABLE = 4;
/** `CL_BUILD_SUCCESS`. */
declare const BUILD_SUCCESS = 0;
/** `CL_BUILD_NONE`. */
declare const BUILD_NONE = -1;
/** `CL_BUILD_ERROR`. */
declare const BUILD_ERROR = -2;
/** `CL_BUILD_IN_PROGRESS`. */
declare const BUILD_IN_PROGRESS = -3;
/** `CL_KERNEL_FUNCTION_NAME`. */
declare const KERNEL_FUNCTION_NAME = 4496;
/** `CL_KERNEL_NUM_ARGS`. */
declare const KERNEL_NUM_ARGS = 4497;
/** `CL_KERNEL_REFERENCE_COUNT`. */
declare const KERNEL_REFERENCE_COUNT = 4498;
/** `CL_KERNEL_CONTEXT`. */
declare const KERNEL_CONTEXT = 4499;
/** `CL_KERNEL_PROGRAM`. */
declare const KERNEL_PROGRAM = 4500;
/** `CL_KERNEL_ATTRIBUTES`. */
declare const KERNEL_ATTRIBUTES = 4501;
/** `CL_KERNEL_ARG_ADDRESS_QUALIFIER`. */
declare const KERNEL_ARG_ADDRESS_QUALIFIER = 4502;
/** `CL_KERNEL_ARG_ACCESS_QUALIFIER`. */
declare const KERNEL_ARG_ACCESS_QUALIFIER = 4503;
/** `CL_KERNEL_ARG_TYPE_NAME`. */
declare const KERNEL_ARG_TYPE_NAME = 4504;
/** `CL_KERNEL_ARG_TYPE_QUALIFIER`. */
declare const KERNEL_ARG_TYPE_QUALIFIER = 4505;
/** `CL_KERNEL_ARG_NAME`. */
declare const KERNEL_ARG_NAME = 4506;
/** `CL_KERNEL_ARG_ADDRESS_GLOBAL`. */
declare const KERNEL_ARG_ADDRESS_GLOBAL = 4507;
/** `CL_KERNEL_ARG_ADDRESS_LOCAL`. */
declare const KERNEL_ARG_ADDRESS_LOCAL = 4508;
/** `CL_KERNEL_ARG_ADDRESS_CONSTANT`. */
declare const KERNEL_ARG_ADDRESS_CONSTANT = 4509;
/** `CL_KERNEL_ARG_ADDRESS_PRIVATE`. */
declare const KERNEL_ARG_ADDRESS_PRIVATE = 4510;
/** `CL_KERNEL_ARG_ACCESS_READ_ONLY`. */
declare const KERNEL_ARG_ACCESS_READ_ONLY = 4512;
/** `CL_KERNEL_ARG_ACCESS_WRITE_ONLY`. */
declare const KERNEL_ARG_ACCESS_WRITE_ONLY = 4513;
/** `CL_KERNEL_ARG_ACCESS_READ_WRITE`. */
declare const KERNEL_ARG_ACCESS_READ_WRITE = 4514;
/** `CL_KERNEL_ARG_ACCESS_NONE`. */
declare const KERNEL_ARG_ACCESS_NONE = 4515;
/** `CL_KERNEL_ARG_TYPE_NONE`. */
declare const KERNEL_ARG_TYPE_NONE = 0;
/** `CL_KERNEL_ARG_TYPE_CONST`. */
declare const KERNEL_ARG_TYPE_CONST = 1;
/** `CL_KERNEL_ARG_TYPE_RESTRICT`. */
declare const KERNEL_ARG_TYPE_RESTRICT = 2;
/** `CL_KERNEL_ARG_TYPE_VOLATILE`. */
declare const KERNEL_ARG_TYPE_VOLATILE = 4;
/** `CL_KERNEL_ARG_TYPE_PIPE`. */
declare const KERNEL_ARG_TYPE_PIPE = 8;
/** `CL_KERNEL_WORK_GROUP_SIZE`. */
declare const KERNEL_WORK_GROUP_SIZE = 4528;
/** `CL_KERNEL_COMPILE_WORK_GROUP_SIZE`. */
declare const KERNEL_COMPILE_WORK_GROUP_SIZE = 4529;
/** `CL_KERNEL_LOCAL_MEM_SIZE`. */
declare const KERNEL_LOCAL_MEM_SIZE = 4530;
/** `CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE`. */
declare const KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 4531;
/** `CL_KERNEL_PRIVATE_MEM_SIZE`. */
declare const KERNEL_PRIVATE_MEM_SIZE = 4532;
/** `CL_KERNEL_GLOBAL_WORK_SIZE`. */
declare const KERNEL_GLOBAL_WORK_SIZE = 4533;
/** `CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE`. */
declare const KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE = 8243;
/** `CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE`. */
declare const KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE = 8244;
/** `CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT`. */
declare const KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT = 4536;
/** `CL_KERNEL_MAX_NUM_SUB_GROUPS`. */
declare const KERNEL_MAX_NUM_SUB_GROUPS = 4537;
/** `CL_KERNEL_COMPILE_NUM_SUB_GROUPS`. */
declare const KERNEL_COMPILE_NUM_SUB_GROUPS = 4538;
/** `CL_KERNEL_EXEC_INFO_SVM_PTRS`. */
declare const KERNEL_EXEC_INFO_SVM_PTRS = 4534;
/** `CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM`. */
declare const KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM = 4535;
/** `CL_EVENT_COMMAND_QUEUE`. */
declare const EVENT_COMMAND_QUEUE = 4560;
/** `CL_EVENT_COMMAND_TYPE`. */
declare const EVENT_COMMAND_TYPE = 4561;
/** `CL_EVENT_REFERENCE_COUNT`. */
declare const EVENT_REFERENCE_COUNT = 4562;
/** `CL_EVENT_COMMAND_EXECUTION_STATUS`. */
declare const EVENT_COMMAND_EXECUTION_STATUS = 4563;
/** `CL_EVENT_CONTEXT`. */
declare const EVENT_CONTEXT = 4564;
/** `CL_COMMAND_NDRANGE_KERNEL`. */
declare const COMMAND_NDRANGE_KERNEL = 4592;
/** `CL_COMMAND_TASK`. */
declare const COMMAND_TASK = 4593;
/** `CL_COMMAND_NATIVE_KERNEL`. */
declare const COMMAND_NATIVE_KERNEL = 4594;
/** `CL_COMMAND_READ_BUFFER`. */
declare const COMMAND_READ_BUFFER = 4595;
/** `CL_COMMAND_WRITE_BUFFER`. */
declare const COMMAND_WRITE_BUFFER = 4596;
/** `CL_COMMAND_COPY_BUFFER`. */
declare const COMMAND_COPY_BUFFER = 4597;
/** `CL_COMMAND_READ_IMAGE`. */
declare const COMMAND_READ_IMAGE = 4598;
/** `CL_COMMAND_WRITE_IMAGE`. */
declare const COMMAND_WRITE_IMAGE = 4599;
/** `CL_COMMAND_COPY_IMAGE`. */
declare const COMMAND_COPY_IMAGE = 4600;
/** `CL_COMMAND_COPY_IMAGE_TO_BUFFER`. */
declare const COMMAND_COPY_IMAGE_TO_BUFFER = 4601;
/** `CL_COMMAND_COPY_BUFFER_TO_IMAGE`. */
declare const COMMAND_COPY_BUFFER_TO_IMAGE = 4602;
/** `CL_COMMAND_MAP_BUFFER`. */
declare const COMMAND_MAP_BUFFER = 4603;
/** `CL_COMMAND_MAP_IMAGE`. */
declare const COMMAND_MAP_IMAGE = 4604;
/** `CL_COMMAND_UNMAP_MEM_OBJECT`. */
declare const COMMAND_UNMAP_MEM_OBJECT = 4605;
/** `CL_COMMAND_MARKER`. */
declare const COMMAND_MARKER = 4606;
/** `CL_COMMAND_ACQUIRE_GL_OBJECTS`. */
declare const COMMAND_ACQUIRE_GL_OBJECTS = 4607;
/** `CL_COMMAND_RELEASE_GL_OBJECTS`. */
declare const COMMAND_RELEASE_GL_OBJECTS = 4608;
/** `CL_COMMAND_READ_BUFFER_RECT`. */
declare const COMMAND_READ_BUFFER_RECT = 4609;
/** `CL_COMMAND_WRITE_BUFFER_RECT`. */
declare const COMMAND_WRITE_BUFFER_RECT = 4610;
/** `CL_COMMAND_COPY_BUFFER_RECT`. */
declare const COMMAND_COPY_BUFFER_RECT = 4611;
/** `CL_COMMAND_USER`. */
declare const COMMAND_USER = 4612;
/** `CL_COMMAND_BARRIER`. */
declare const COMMAND_BARRIER = 4613;
/** `CL_COMMAND_MIGRATE_MEM_OBJECTS`. */
declare const COMMAND_MIGRATE_MEM_OBJECTS = 4614;
/** `CL_COMMAND_FILL_BUFFER`. */
declare const COMMAND_FILL_BUFFER = 4615;
/** `CL_COMMAND_FILL_IMAGE`. */
declare const COMMAND_FILL_IMAGE = 4616;
/** `CL_COMMAND_SVM_FREE`. */
declare const COMMAND_SVM_FREE = 4617;
/** `CL_COMMAND_SVM_MEMCPY`. */
declare const COMMAND_SVM_MEMCPY = 4618;
/** `CL_COMMAND_SVM_MEMFILL`. */
declare const COMMAND_SVM_MEMFILL = 4619;
/** `CL_COMMAND_SVM_MAP`. */
declare const COMMAND_SVM_MAP = 4620;
/** `CL_COMMAND_SVM_UNMAP`. */
declare const COMMAND_SVM_UNMAP = 4621;
/** `CL_COMMAND_SVM_MIGRATE_MEM`. */
declare const COMMAND_SVM_MIGRATE_MEM = 4622;
/** `CL_COMPLETE`. */
declare const COMPLETE = 0;
/** `CL_RUNNING`. */
declare const RUNNING = 1;
/** `CL_SUBMITTED`. */
declare const SUBMITTED = 2;
/** `CL_QUEUED`. */
declare const QUEUED = 3;
/** `CL_BUFFER_CREATE_TYPE_REGION`. */
declare const BUFFER_CREATE_TYPE_REGION = 4640;
/** `CL_PROFILING_COMMAND_QUEUED`. */
declare const PROFILING_COMMAND_QUEUED = 4736;
/** `CL_PROFILING_COMMAND_SUBMIT`. */
declare const PROFILING_COMMAND_SUBMIT = 4737;
/** `CL_PROFILING_COMMAND_START`. */
declare const PROFILING_COMMAND_START = 4738;
/** `CL_PROFILING_COMMAND_END`. */
declare const PROFILING_COMMAND_END = 4739;
/** `CL_PROFILING_COMMAND_COMPLETE`. */
declare const PROFILING_COMMAND_COMPLETE = 4740;
/** `CL_DEVICE_ATOMIC_ORDER_RELAXED`. */
declare const DEVICE_ATOMIC_ORDER_RELAXED = 1;
/** `CL_DEVICE_ATOMIC_ORDER_ACQ_REL`. */
declare const DEVICE_ATOMIC_ORDER_ACQ_REL = 2;
/** `CL_DEVICE_ATOMIC_ORDER_SEQ_CST`. */
declare const DEVICE_ATOMIC_ORDER_SEQ_CST = 4;
/** `CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM`. */
declare const DEVICE_ATOMIC_SCOPE_WORK_ITEM = 8;
/** `CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP`. */
declare const DEVICE_ATOMIC_SCOPE_WORK_GROUP = 16;
/** `CL_DEVICE_ATOMIC_SCOPE_DEVICE`. */
declare const DEVICE_ATOMIC_SCOPE_DEVICE = 32;
/** `CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES`. */
declare const DEVICE_ATOMIC_SCOPE_ALL_DEVICES = 64;
/** `CL_DEVICE_QUEUE_SUPPORTED`. */
declare const DEVICE_QUEUE_SUPPORTED = 1;
/** `CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT`. */
declare const DEVICE_QUEUE_REPLACEABLE_DEFAULT = 2;
/** `CL_KHRONOS_VENDOR_ID_CODEPLAY`. */
declare const KHRONOS_VENDOR_ID_CODEPLAY = 65540;
/** `CL_VERSION_MAJOR_BITS`. */
declare const VERSION_MAJOR_BITS = 10;
/** `CL_VERSION_MINOR_BITS`. */
declare const VERSION_MINOR_BITS = 10;
/** `CL_VERSION_PATCH_BITS`. */
declare const VERSION_PATCH_BITS = 12;
/** `CL_VERSION_MAJOR_MASK`. */
declare const VERSION_MAJOR_MASK = 1023;
/** `CL_VERSION_MINOR_MASK`. */
declare const VERSION_MINOR_MASK = 1023;
/** `CL_VERSION_PATCH_MASK`. */
declare const VERSION_PATCH_MASK = 4095;
/** `CL_DEVICE_HALF_FP_CONFIG`. */
declare const DEVICE_HALF_FP_CONFIG = 4147;

/** The status `CL_SUCCESS`. */
declare const SUCCESS = 0;
/** The status `CL_DEVICE_NOT_FOUND`. */
declare const DEVICE_NOT_FOUND = -1;
/** The status `CL_DEVICE_NOT_AVAILABLE`. */
declare const DEVICE_NOT_AVAILABLE = -2;
/** The status `CL_COMPILER_NOT_AVAILABLE`. */
declare const COMPILER_NOT_AVAILABLE = -3;
/** The status `CL_MEM_OBJECT_ALLOCATION_FAILURE`. */
declare const MEM_OBJECT_ALLOCATION_FAILURE = -4;
/** The status `CL_OUT_OF_RESOURCES`. */
declare const OUT_OF_RESOURCES = -5;
/** The status `CL_OUT_OF_HOST_MEMORY`. */
declare const OUT_OF_HOST_MEMORY = -6;
/** The status `CL_PROFILING_INFO_NOT_AVAILABLE`. */
declare const PROFILING_INFO_NOT_AVAILABLE = -7;
/** The status `CL_MEM_COPY_OVERLAP`. */
declare const MEM_COPY_OVERLAP = -8;
/** The status `CL_IMAGE_FORMAT_MISMATCH`. */
declare const IMAGE_FORMAT_MISMATCH = -9;
/** The status `CL_IMAGE_FORMAT_NOT_SUPPORTED`. */
declare const IMAGE_FORMAT_NOT_SUPPORTED = -10;
/** The status `CL_BUILD_PROGRAM_FAILURE`. */
declare const BUILD_PROGRAM_FAILURE = -11;
/** The status `CL_MAP_FAILURE`. */
declare const MAP_FAILURE = -12;
/** The status `CL_MISALIGNED_SUB_BUFFER_OFFSET`. */
declare const MISALIGNED_SUB_BUFFER_OFFSET = -13;
/** The status `CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST`. */
declare const EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14;
/** The status `CL_COMPILE_PROGRAM_FAILURE`. */
declare const COMPILE_PROGRAM_FAILURE = -15;
/** The status `CL_LINKER_NOT_AVAILABLE`. */
declare const LINKER_NOT_AVAILABLE = -16;
/** The status `CL_LINK_PROGRAM_FAILURE`. */
declare const LINK_PROGRAM_FAILURE = -17;
/** The status `CL_DEVICE_PARTITION_FAILED`. */
declare const DEVICE_PARTITION_FAILED = -18;
/** The status `CL_KERNEL_ARG_INFO_NOT_AVAILABLE`. */
declare const KERNEL_ARG_INFO_NOT_AVAILABLE = -19;
/** The status `CL_INVALID_VALUE`. */
declare const INVALID_VALUE = -30;
/** The status `CL_INVALID_DEVICE_TYPE`. */
declare const INVALID_DEVICE_TYPE = -31;
/** The status `CL_INVALID_PLATFORM`. */
declare const INVALID_PLATFORM = -32;
/** The status `CL_INVALID_DEVICE`. */
declare const INVALID_DEVICE = -33;
/** The status `CL_INVALID_CONTEXT`. */
declare const INVALID_CONTEXT = -34;
/** The status `CL_INVALID_QUEUE_PROPERTIES`. */
declare const INVALID_QUEUE_PROPERTIES = -35;
/** The status `CL_INVALID_COMMAND_QUEUE`. */
declare const INVALID_COMMAND_QUEUE = -36;
/** The status `CL_INVALID_HOST_PTR`. */
declare const INVALID_HOST_PTR = -37;
/** The status `CL_INVALID_MEM_OBJECT`. */
declare const INVALID_MEM_OBJECT = -38;
/** The status `CL_INVALID_IMAGE_FORMAT_DESCRIPTOR`. */
declare const INVALID_IMAGE_FORMAT_DESCRIPTOR = -39;
/** The status `CL_INVALID_IMAGE_SIZE`. */
declare const INVALID_IMAGE_SIZE = -40;
/** The status `CL_INVALID_SAMPLER`. */
declare const INVALID_SAMPLER = -41;
/** The status `CL_INVALID_BINARY`. */
declare const INVALID_BINARY = -42;
/** The status `CL_INVALID_BUILD_OPTIONS`. */
declare const INVALID_BUILD_OPTIONS = -43;
/** The status `CL_INVALID_PROGRAM`. */
declare const INVALID_PROGRAM = -44;
/** The status `CL_INVALID_PROGRAM_EXECUTABLE`. */
declare const INVALID_PROGRAM_EXECUTABLE = -45;
/** The status `CL_INVALID_KERNEL_NAME`. */
declare const INVALID_KERNEL_NAME = -46;
/** The status `CL_INVALID_KERNEL_DEFINITION`. */
declare const INVALID_KERNEL_DEFINITION = -47;
/** The status `CL_INVALID_KERNEL`. */
declare const INVALID_KERNEL = -48;
/** The status `CL_INVALID_ARG_INDEX`. */
declare const INVALID_ARG_INDEX = -49;
/** The status `CL_INVALID_ARG_VALUE`. */
declare const INVALID_ARG_VALUE = -50;
/** The status `CL_INVALID_ARG_SIZE`. */
declare const INVALID_ARG_SIZE = -51;
/** The status `CL_INVALID_KERNEL_ARGS`. */
declare const INVALID_KERNEL_ARGS = -52;
/** The status `CL_INVALID_WORK_DIMENSION`. */
declare const INVALID_WORK_DIMENSION = -53;
/** The status `CL_INVALID_WORK_GROUP_SIZE`. */
declare const INVALID_WORK_GROUP_SIZE = -54;
/** The status `CL_INVALID_WORK_ITEM_SIZE`. */
declare const INVALID_WORK_ITEM_SIZE = -55;
/** The status `CL_INVALID_GLOBAL_OFFSET`. */
declare const INVALID_GLOBAL_OFFSET = -56;
/** The status `CL_INVALID_EVENT_WAIT_LIST`. */
declare const INVALID_EVENT_WAIT_LIST = -57;
/** The status `CL_INVALID_EVENT`. */
declare const INVALID_EVENT = -58;
/** The status `CL_INVALID_OPERATION`. */
declare const INVALID_OPERATION = -59;
/** The status `CL_INVALID_GL_OBJECT`. */
declare const INVALID_GL_OBJECT = -60;
/** The status `CL_INVALID_BUFFER_SIZE`. */
declare const INVALID_BUFFER_SIZE = -61;
/** The status `CL_INVALID_MIP_LEVEL`. */
declare const INVALID_MIP_LEVEL = -62;
/** The status `CL_INVALID_GLOBAL_WORK_SIZE`. */
declare const INVALID_GLOBAL_WORK_SIZE = -63;
/** The status `CL_INVALID_PROPERTY`. */
declare const INVALID_PROPERTY = -64;
/** The status `CL_INVALID_IMAGE_DESCRIPTOR`. */
declare const INVALID_IMAGE_DESCRIPTOR = -65;
/** The status `CL_INVALID_COMPILER_OPTIONS`. */
declare const INVALID_COMPILER_OPTIONS = -66;
/** The status `CL_INVALID_LINKER_OPTIONS`. */
declare const INVALID_LINKER_OPTIONS = -67;
/** The status `CL_INVALID_DEVICE_PARTITION_COUNT`. */
declare const INVALID_DEVICE_PARTITION_COUNT = -68;
/** The status `CL_INVALID_PIPE_SIZE`. */
declare const INVALID_PIPE_SIZE = -69;
/** The status `CL_INVALID_DEVICE_QUEUE`. */
declare const INVALID_DEVICE_QUEUE = -70;
/** The status `CL_INVALID_SPEC_ID`. */
declare const INVALID_SPEC_ID = -71;
/** The status `CL_MAX_SIZE_RESTRICTION_EXCEEDED`. */
declare const MAX_SIZE_RESTRICTION_EXCEEDED = -72;
/** The status `CL_PLATFORM_NOT_FOUND_KHR`. */
declare const PLATFORM_NOT_FOUND_KHR = -1001;

type Id = number;

/** A failure that OpenCL reported, or that was caught before it could reach the driver. */
declare class OpenCLError extends Error {
    /** The status's C name, such as `'CL_INVALID_VALUE'`. */
    readonly code: string;
    /** The status, such as -30, which equals `cl.INVALID_VALUE`. */
    readonly status: number;
    /** The function that failed, such as `'createBuffer'`. */
    readonly call: string;
    /** The compiler's log, after a failed build, compile or link. */
    readonly buildLog?: string;
    constructor(call: string, status: number, explanation?: string, buildLog?: string);
}

/** The kinds of object whose references are counted. */
type CountedKind = 'event' | 'kernel' | 'program' | 'sampler' | 'mem' | 'svm' | 'queue' | 'context' | 'device';
/** The kinds of handle. */
type Kind = CountedKind | 'platform';
declare const brand: unique symbol;
/** An OpenCL object. It owns one reference when it is made, and the collector releases whatever it still owns. */
interface Handle<K extends Kind = Kind> {
    /** Only this library makes handles. */
    readonly [brand]: K;
    /** What the handle stands for. */
    readonly kind: K;
    /** True once the last reference has been released. Any use then throws. */
    readonly released: boolean;
    /** A name of your choice, shown in errors and leak reports. */
    label: string | undefined;
    /** One `clRetain*`. */
    retain(): this;
    /** One `clRelease*`, at once. Throws if the handle is dead. */
    release(): void;
    /** Like `release()`, but does nothing on a dead handle. */
    [Symbol.dispose](): void;
}
/** A `cl_platform_id`. It is immortal: retaining or releasing it does nothing. */
type Platform = Handle<'platform'>;
/** A `cl_device_id`. Only sub-devices are counted. */
type Device = Handle<'device'>;
/** A `cl_context`. */
type Context = Handle<'context'>;
/** A `cl_command_queue`. */
type Queue = Handle<'queue'>;
/** A `cl_mem`: a buffer, an image or a pipe. */
type Mem = Handle<'mem'>;
/** A `cl_sampler`. */
type Sampler = Handle<'sampler'>;
/** A `cl_program`. */
type Program = Handle<'program'>;
/** A `cl_kernel`. */
type Kernel = Handle<'kernel'>;
/** A `cl_event`. */
type Event = Handle<'event'>;
/** An allocation of shared virtual memory. */
interface Svm extends Handle<'svm'> {
    /** The memory itself. It is detached when the allocation is freed. */
    readonly arrayBuffer: ArrayBuffer;
}

/** The calls that have reached the driver for one kind, the library's own included. */
interface ReferenceCount {
    created: number;
    retained: number;
    released: number;
    /** The references outstanding: `created + retained - released`. */
    live: number;
}
/** An object that the driver still has. */
interface LiveObject {
    id: number;
    kind: CountedKind;
    /** The references that its handle owns: 0 for a released object that others still hold. */
    references: number;
    /** The device memory that it owns. */
    bytes: number;
    label: string | undefined;
    /** Where it was made, if that was while tracing. */
    stack: string | undefined;
    /** The ids of the live objects that hold it. */
    heldBy: number[];
}
/** The references created, retained and released so far on this thread, for each kind. */
declare function referenceCounts(): Record<CountedKind, ReferenceCount>;
/** This thread's live objects, and the released ones that they hold, oldest first. */
declare function liveObjects(): LiveObject[];
/**
 * Fails unset user events, waits up to `exitTimeoutMs` for running work, rejects pending promises, and releases
 * everything that this thread holds. Returns the references released, by kind. The library works afterwards.
 */
declare function releaseAll(): Record<CountedKind, number>;

/**
 * Runs `fn`, sync or async, and then releases the creation reference of each handle and compute object made inside,
 * also if it throws. What `fn` returns, alone or in arrays and plain objects, passes to the enclosing scope.
 */
declare function scope<T>(fn: () => T): T;
/** Takes a handle or a compute object out of every scope, so that releasing it is up to you. Returns it. */
declare function keep<T extends object>(object: T): T;

/** The options of `configure`. */
interface Settings {
    /**
     * With `'atExit'` a release kills the handle, but no `clRelease*` is made before `releaseAll`. It is the way round
     * a driver whose reference counting is broken. The default is `'immediate'`.
     */
    release: 'immediate' | 'atExit';
    /** Whether memory pressure may start a garbage collection. The default is true. */
    autoCollect: boolean;
    /** How long `releaseAll` and exit wait for running work. The default is 5000. */
    exitTimeoutMs: number;
    /** True reports leaks to stderr at exit, and the name of a `.html` or `.json` file writes the report there. */
    trace: boolean | string;
}

/** Bytes, a size such as `'512m'` or `'1.5 GiB'`, a share of the device such as `'75%'`, or null for no limit. */
type MemoryLimit = number | string | null;

/** Another library's cache. */
interface ExternalCache {
    name: string;
    /** Frees what the cache holds, before it returns. */
    clear(): void;
}
/** The bounds on the caches of each `open()`. */
interface CacheLimits {
    /** The compiled programs to keep. The default is 64. */
    programs?: number;
    /** The idle buffers to keep, in bytes or as a size such as `'1g'`. By default 256 MiB, or more on a card that churns. */
    poolBytes?: number | string;
}
/** Lets another library's cache be emptied by `reclaim()` and when memory runs out. Returns a function that undoes it. */
declare function registerCache(cache: ExternalCache): () => void;

/** An amount of device memory. Images, pipes and SVM allocations count as buffers. */
interface MemoryAmount {
    bytes: number;
    buffers: number;
}
/** The device memory that this thread holds. */
interface MemoryUsage {
    /** Held by handles, or by what the driver still needs for them. */
    inUse: MemoryAmount;
    /** Idle in pools. */
    cached: MemoryAmount;
    /** All that the driver has been asked for and not given back. */
    allocated: MemoryAmount;
    /** The most that was ever allocated. */
    peakBytes: number;
}

/** What `memoryInfo` returns. */
interface MemoryInfo extends MemoryUsage {
    /**
     * What only unfinished commands still keep: released buffers and SVM that they use, the host arrays that they hold,
     * and the commands themselves. The device memory among it counts against the limits, and is not in `allocated`.
     */
    pending: {
        bytes: number;
        buffers: number;
        commands: number;
    };
    /** The device memory of every thread together, pending memory included. This is what the limits are compared with. */
    process: {
        bytes: number;
    };
    /** The garbage collections that the library has asked for, young and full. */
    collections: number;
    /** The full ones among them. */
    fullCollections: number;
    /** The times that a request was tried again for lack of memory. */
    retries: number;
    /** The cached programs, the idle pool bytes, the names given to `registerCache`, and the bounds of each `open()`. */
    caches: {
        programs: number;
        poolBytes: number;
        registered: string[];
        limits: {
            programs: number;
            poolBytes: number;
        };
    };
    /** In bytes, or null for none. Without a device, the lowest of all devices seen so far. */
    limits: {
        trigger: number | null;
        high: number | null;
        max: number | null;
    };
}
/** The device memory that this thread holds on one device, or on all. */
declare function memoryInfo(device?: Device): MemoryInfo;
/** Empties every cache, collects garbage and releases what it held, before returning. Returns the memory freed. */
declare function reclaim(): MemoryAmount;
/** Bounds the program cache and the pool of each `open()`, evicting at once. A limit of 0 turns that cache off. */
declare function setCacheLimits(limits: CacheLimits): void;

/** The limits of `setMemoryLimits`. Each counts the request that is being made. */
interface MemoryLimits {
    /** Crossing this forces one full collection. It re-arms below. */
    trigger?: MemoryLimit;
    /** Above this, collections have no time budget, and back off only while they free nothing. */
    high?: MemoryLimit;
    /** A request that would pass this fails. */
    max?: MemoryLimit;
}
/**
 * Sets the limits of one device, or of all. Those left out stay as they are. The limits are this thread's, and are
 * compared with what all threads of the process hold on the device.
 */
declare function setMemoryLimits(limits: MemoryLimits, device?: Device): void;

/** Events that must complete before a command starts. */
type WaitList = readonly Event[] | null;
/** A command's event if it was asked for, and otherwise `undefined`. */
type EventIf<Wanted extends boolean> = Wanted extends true ? Event : undefined;
/** A boolean, or `cl.TRUE` or `cl.FALSE`. */
type Flag = boolean | 0 | 1;
/** One to three coordinates. Those left out are 0 in an origin and 1 in a region. */
type Coordinates = readonly number[];

/** Any typed array, Buffer, DataView, ArrayBuffer or SharedArrayBuffer. A view's offset and length are honoured. */
type HostData = ArrayBufferView | ArrayBufferLike;

/** Asks the addon for one parameter. `extra` is a device or an argument's index. */
type Decoder<T> = (family: number, id: Id, extra: number, name: number) => T;
/** The result type of each parameter in a table. */
type Results<Table> = {
    [Name in keyof Table]: Table[Name] extends Decoder<infer T> ? T : never;
};
/** A name with its version, which `VERSION_MAJOR` and its siblings take apart. */
interface NameVersion {
    name: string;
    version: number;
}

/** Receives the program once its build has ended, well or badly, on the JavaScript thread. */
type BuildCallback<T> = (program: Program, userData: T) => void;
/** The devices to build for. Null stands for all of the program's. */
type BuildDevices = readonly Device[] | null;
declare const BUILD_INFO: {
    4481: Decoder<number>;
    4482: Decoder<string>;
    4483: Decoder<string>;
    4484: Decoder<number>;
    4485: Decoder<number>;
};
/** The result of each `getProgramBuildInfo` parameter. */
type ProgramBuildInfo = Results<typeof BUILD_INFO>;
/** `clGetProgramBuildInfo`. */
declare function getProgramBuildInfo<Name extends keyof ProgramBuildInfo>(program: Program, device: Device, name: Name): ProgramBuildInfo[Name];
/** `clBuildProgram`. A failure throws with the compiler's log. With a callback it builds off this thread, and throws no log. */
declare function buildProgram<T = undefined>(program: Program, devices?: BuildDevices, options?: string | null, callback?: BuildCallback<T> | null, userData?: T): void;
/** Builds off this thread. A failure rejects with the compiler's log. */
declare function buildProgramAsync(program: Program, devices?: BuildDevices, options?: string | null): Promise<void>;
/** `clCompileProgram`. Each of `headers` can be included under its name in `headerNames`. */
declare function compileProgram<T = undefined>(program: Program, devices?: BuildDevices, options?: string | null, headers?: readonly Program[] | null, headerNames?: readonly string[] | null, callback?: BuildCallback<T> | null, userData?: T): void;
/** Compiles off this thread. A failure rejects with the compiler's log. */
declare function compileProgramAsync(program: Program, devices?: BuildDevices, options?: string | null, headers?: readonly Program[] | null, headerNames?: readonly string[] | null): Promise<void>;
/** `clLinkProgram`. It links before it returns, with a callback too, and a failure throws with the linker's log. */
declare function linkProgram<T = undefined>(context: Context, devices: BuildDevices, options: string | null, programs: readonly Program[], callback?: BuildCallback<T> | null, userData?: T): Program;
/** Links off this thread, and resolves to the new program. A failure rejects with the linker's log. */
declare function linkProgramAsync(context: Context, devices: BuildDevices, options: string | null, programs: readonly Program[]): Promise<Program>;

/** An address in shared virtual memory: an allocation, or a view of its `arrayBuffer`. */
type SvmPointer = Svm | HostData;
/** `clSVMAlloc`. The allocation lives for as long as the handle or any view of its `arrayBuffer` does. */
declare function SVMAlloc(context: Context, flags: number, size: number, alignment?: number | null): Svm;
/** `clSVMFree`. The ArrayBuffer is detached at once, and the memory is freed when no command can use it any more. */
declare function SVMFree(context: Context, svm: Svm): void;
/** `clEnqueueSVMFree`. The handles die at once. The callback only hears that the command has ended: it need free nothing. */
declare function enqueueSVMFree<W extends boolean = false, T = undefined>(queue: Queue, allocations: readonly Svm[], callback?: ((queue: Queue, allocations: Svm[], userData: T) => void) | null, userData?: T, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueSVMMemcpy`. Either side may be ordinary host data. */
declare function enqueueSVMMemcpy<W extends boolean = false>(queue: Queue, blocking: Flag, dst: SvmPointer, src: SvmPointer, size: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueSVMMemFill`. A number as the pattern stands for one 32-bit integer. */
declare function enqueueSVMMemFill<W extends boolean = false>(queue: Queue, pointer: SvmPointer, pattern: HostData | number, size: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueSVMMap`. */
declare function enqueueSVMMap<W extends boolean = false>(queue: Queue, blocking: Flag, flags: number, pointer: SvmPointer, size: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueSVMUnmap`. */
declare function enqueueSVMUnmap<W extends boolean = false>(queue: Queue, pointer: SvmPointer, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueSVMMigrateMem`. Null sizes stand for the whole allocations. */
declare function enqueueSVMMigrateMem<W extends boolean = false>(queue: Queue, pointers: readonly SvmPointer[], sizes: readonly number[] | null, flags: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;

/** What a kernel argument can be. Which of these fits depends on the parameter's type. */
type KernelArgument = number | bigint | readonly (number | bigint)[] | HostData | Mem | Sampler | Queue | Svm | null;
/**
 * `clSetKernelArg`. The kernel keeps an object from the collector for as long as it is the argument.
 *
 * `type` is an OpenCL C type name, or `'local'` with a byte count, or null to ask the driver. A vector takes an array,
 * a 64-bit integer a bigint or a safe integer, a pointer a buffer, an SVM allocation or null, and a struct its bytes.
 */
declare function setKernelArg(kernel: Kernel, index: number, type: string | null, value: KernelArgument): void;
/** `clSetKernelArgSVMPointer`. A view of an allocation's `arrayBuffer` points at its own offset. */
declare function setKernelArgSVMPointer(kernel: Kernel, index: number, pointer: SvmPointer | null): void;
/** `clSetKernelExecInfo`: pointers for `KERNEL_EXEC_INFO_SVM_PTRS`, a boolean for `KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM`. */
declare function setKernelExecInfo(kernel: Kernel, name: number, value: readonly SvmPointer[] | Flag): void;

/**
 * Hears, on the JavaScript thread, that the driver has destroyed an object. `object` is a dead handle with the same
 * kind and label: holding the real one would keep it from the collector, as would a callback that refers to it.
 */
type DestructorCallback<H extends Handle, T> = (object: H, userData: T) => void;

declare const MEM_INFO: {
    4352: Decoder<number>;
    4356: Decoder<number>;
    4357: Decoder<number>;
    4353: Decoder<number>;
    4354: Decoder<number>;
    4360: Decoder<number>;
    4355: Decoder<bigint>;
    4358: Decoder<Handle<"context">>;
    4359: Decoder<Handle<"mem"> | null>;
    4361: Decoder<boolean>;
    4362: Decoder<number[]>;
};
/** The result of each `getMemObjectInfo` parameter. */
type MemObjectInfo = Results<typeof MEM_INFO>;
/** `clGetMemObjectInfo`. */
declare function getMemObjectInfo<Name extends keyof MemObjectInfo>(object: Mem, name: Name): MemObjectInfo[Name];
/** A region of a memory object in host memory. */
interface Mapping<W extends boolean = boolean> {
    /** The region. Unmapping detaches it, and so do releasing the memory object and `releaseAll`. */
    buffer: ArrayBuffer;
    /** Null unless it was asked for. */
    event: W extends true ? Event : null;
}
/** `clEnqueueUnmapMemObject`, of the ArrayBuffer that a map returned. It is detached at once. */
declare function enqueueUnmapMemObject<W extends boolean = false>(queue: Queue, object: Mem, mapping: ArrayBuffer, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueMigrateMemObjects`. */
declare function enqueueMigrateMemObjects<W extends boolean = false>(queue: Queue, objects: readonly Mem[], flags: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clSetMemObjectDestructorCallback`. */
declare function setMemObjectDestructorCallback<T = undefined>(object: Mem, callback: DestructorCallback<Mem, T>, userData?: T): void;
/** One `clRetainMemObject`. */
declare function retainMemObject(object: Mem): void;
/** One `clReleaseMemObject`, at once. The last one kills the handle. */
declare function releaseMemObject(object: Mem): void;

/** `clCreateBuffer`. With `MEM_USE_HOST_PTR`, `host` is kept alive for as long as the driver may touch it. */
declare function createBuffer(context: Context, flags: number, size: number, host?: HostData | null): Mem;
/** `clCreateBufferWithProperties`. Core OpenCL defines no property, so `properties` must be empty. */
declare function createBufferWithProperties(context: Context, properties: readonly number[] | null, flags: number, size: number, host?: HostData | null): Mem;
/** `clCreateSubBuffer`, of `size` bytes from `origin`. It keeps its parent alive. */
declare function createSubBuffer(buffer: Mem, flags: number, origin: number, size: number): Mem;
/** `clEnqueueReadBuffer`. `host` is kept alive until the command ends. */
declare function enqueueReadBuffer<W extends boolean = false>(queue: Queue, buffer: Mem, blocking: Flag, offset: number, size: number, host: HostData, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueWriteBuffer`. `host` is kept alive until the command ends. */
declare function enqueueWriteBuffer<W extends boolean = false>(queue: Queue, buffer: Mem, blocking: Flag, offset: number, size: number, host: HostData, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueReadBufferRect`. The first coordinate is in bytes. */
declare function enqueueReadBufferRect<W extends boolean = false>(queue: Queue, buffer: Mem, blocking: Flag, bufferOrigin: Coordinates, hostOrigin: Coordinates, region: Coordinates, bufferRowPitch: number, bufferSlicePitch: number, hostRowPitch: number, hostSlicePitch: number, host: HostData, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueWriteBufferRect`. The first coordinate is in bytes. */
declare function enqueueWriteBufferRect<W extends boolean = false>(queue: Queue, buffer: Mem, blocking: Flag, bufferOrigin: Coordinates, hostOrigin: Coordinates, region: Coordinates, bufferRowPitch: number, bufferSlicePitch: number, hostRowPitch: number, hostSlicePitch: number, host: HostData, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueFillBuffer`. A number as the pattern stands for one 32-bit integer. */
declare function enqueueFillBuffer<W extends boolean = false>(queue: Queue, buffer: Mem, pattern: HostData | number, offset: number, size: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueCopyBuffer`. */
declare function enqueueCopyBuffer<W extends boolean = false>(queue: Queue, src: Mem, dst: Mem, srcOffset: number, dstOffset: number, size: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueCopyBufferRect`. The first coordinate is in bytes. */
declare function enqueueCopyBufferRect<W extends boolean = false>(queue: Queue, src: Mem, dst: Mem, srcOrigin: Coordinates, dstOrigin: Coordinates, region: Coordinates, srcRowPitch: number, srcSlicePitch: number, dstRowPitch: number, dstSlicePitch: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueMapBuffer`. A mapping that is dropped is unmapped when it is collected. */
declare function enqueueMapBuffer<W extends boolean = false>(queue: Queue, buffer: Mem, blocking: Flag, flags: number, offset: number, size: number, waitList?: WaitList, wantEvent?: W): Mapping<W>;

/** Flat pairs: `cl.CONTEXT_PLATFORM` and a platform, or `cl.CONTEXT_INTEROP_USER_SYNC` and a boolean. */
type ContextProperties = readonly (number | boolean | Platform)[] | null;
declare const CONTEXT_INFO: {
    4224: Decoder<number>;
    4227: Decoder<number>;
    4225: Decoder<Handle<"device">[]>;
    4226: Decoder<(number | Platform)[]>;
};
/** The result of each `getContextInfo` parameter. */
type ContextInfo = Results<typeof CONTEXT_INFO>;
/** `clGetContextInfo`. */
declare function getContextInfo<Name extends keyof ContextInfo>(context: Context, name: Name): ContextInfo[Name];
/** Receives each error that the driver reports in a context, on the JavaScript thread. */
type ContextCallback<T> = (message: string, userData: T) => void;
/** `clCreateContext`. */
declare function createContext<T = undefined>(properties: ContextProperties, devices: readonly Device[], callback?: ContextCallback<T> | null, userData?: T): Context;
/** `clCreateContextFromType`. */
declare function createContextFromType<T = undefined>(properties: ContextProperties, type: number, callback?: ContextCallback<T> | null, userData?: T): Context;
/** `clSetContextDestructorCallback`. */
declare function setContextDestructorCallback<T = undefined>(context: Context, callback: DestructorCallback<Context, T>, userData?: T): void;
/** One `clRetainContext`. */
declare function retainContext(context: Context): void;
/** One `clReleaseContext`, at once. The last one kills the handle. */
declare function releaseContext(context: Context): void;

declare const DEVICE_INFO: {
    4141: Decoder<string>;
    4139: Decoder<string>;
    4140: Decoder<string>;
    4142: Decoder<string>;
    4143: Decoder<string>;
    4144: Decoder<string>;
    4157: Decoder<string>;
    4159: Decoder<string>;
    4187: Decoder<string>;
    4210: Decoder<string>;
    4118: Decoder<boolean>;
    4132: Decoder<boolean>;
    4134: Decoder<boolean>;
    4135: Decoder<boolean>;
    4136: Decoder<boolean>;
    4158: Decoder<boolean>;
    4149: Decoder<boolean>;
    4168: Decoder<boolean>;
    4189: Decoder<boolean>;
    4197: Decoder<boolean>;
    4200: Decoder<boolean>;
    4201: Decoder<boolean>;
    4209: Decoder<boolean>;
    4097: Decoder<number>;
    4098: Decoder<number>;
    4099: Decoder<number>;
    4102: Decoder<number>;
    4103: Decoder<number>;
    4104: Decoder<number>;
    4105: Decoder<number>;
    4106: Decoder<number>;
    4107: Decoder<number>;
    4148: Decoder<number>;
    4150: Decoder<number>;
    4151: Decoder<number>;
    4152: Decoder<number>;
    4153: Decoder<number>;
    4154: Decoder<number>;
    4155: Decoder<number>;
    4156: Decoder<number>;
    4108: Decoder<number>;
    4109: Decoder<number>;
    4110: Decoder<number>;
    4111: Decoder<number>;
    4172: Decoder<number>;
    4120: Decoder<number>;
    4121: Decoder<number>;
    4122: Decoder<number>;
    4124: Decoder<number>;
    4125: Decoder<number>;
    4129: Decoder<number>;
    4130: Decoder<number>;
    4163: Decoder<number>;
    4167: Decoder<number>;
    4170: Decoder<number>;
    4171: Decoder<number>;
    4175: Decoder<number>;
    4176: Decoder<number>;
    4177: Decoder<number>;
    4178: Decoder<number>;
    4181: Decoder<number>;
    4182: Decoder<number>;
    4183: Decoder<number>;
    4184: Decoder<number>;
    4185: Decoder<number>;
    4186: Decoder<number>;
    4188: Decoder<number>;
    4190: Decoder<number>;
    4096: Decoder<number>;
    4100: Decoder<number>;
    4112: Decoder<number>;
    4113: Decoder<number>;
    4114: Decoder<number>;
    4115: Decoder<number>;
    4116: Decoder<number>;
    4117: Decoder<number>;
    4160: Decoder<number>;
    4161: Decoder<number>;
    4119: Decoder<number>;
    4147: Decoder<number>;
    4123: Decoder<number>;
    4146: Decoder<number>;
    4126: Decoder<number>;
    4127: Decoder<number>;
    4128: Decoder<number>;
    4131: Decoder<number>;
    4133: Decoder<number>;
    4137: Decoder<number>;
    4138: Decoder<number>;
    4174: Decoder<number>;
    4165: Decoder<number>;
    4169: Decoder<number>;
    4173: Decoder<number>;
    4180: Decoder<number>;
    4179: Decoder<number>;
    4195: Decoder<number>;
    4196: Decoder<number>;
    4199: Decoder<number>;
    4208: Decoder<number>;
    4101: Decoder<number[]>;
    4164: Decoder<number[]>;
    4166: Decoder<number[]>;
    4192: Decoder<NameVersion[]>;
    4193: Decoder<NameVersion[]>;
    4194: Decoder<NameVersion[]>;
    4198: Decoder<NameVersion[]>;
    4207: Decoder<NameVersion[]>;
    4145: Decoder<Handle<"platform">>;
    4162: Decoder<Handle<"device"> | null>;
};
/** The result of each `getDeviceInfo` parameter. */
type DeviceInfo = Results<typeof DEVICE_INFO>;
/** `clGetDeviceInfo`. */
declare function getDeviceInfo<Name extends keyof DeviceInfo>(device: Device, name: Name): DeviceInfo[Name];
/** `clGetDeviceIDs`. It throws `CL_DEVICE_NOT_FOUND` if the platform has none of the type. */
declare function getDeviceIDs(platform: Platform, type?: number): Device[];
/** `clCreateSubDevices`, with properties such as `[cl.DEVICE_PARTITION_EQUALLY, 2]`. Each sub-device owns a reference. */
declare function createSubDevices(device: Device, properties: readonly number[]): Device[];
/** `clGetDeviceAndHostTimer`: the device's time and the host's, in nanoseconds. */
declare function getDeviceAndHostTimer(device: Device): [device: bigint, host: bigint];
/** `clGetHostTimer`, in nanoseconds. */
declare function getHostTimer(device: Device): bigint;
/** One `clRetainDevice`. */
declare function retainDevice(device: Device): void;
/** One `clReleaseDevice`, at once. It does nothing to a root device. */
declare function releaseDevice(device: Device): void;

declare const EVENT_INFO: {
    4560: Decoder<Handle<"queue"> | null>;
    4564: Decoder<Handle<"context">>;
    4561: Decoder<number>;
    4562: Decoder<number>;
    4563: Decoder<number>;
};
/** The result of each `getEventInfo` parameter. */
type EventInfo = Results<typeof EVENT_INFO>;
/** `clGetEventInfo`. */
declare function getEventInfo<Name extends keyof EventInfo>(event: Event, name: Name): EventInfo[Name];
declare const PROFILING_INFO: {
    4736: Decoder<bigint>;
    4737: Decoder<bigint>;
    4738: Decoder<bigint>;
    4739: Decoder<bigint>;
    4740: Decoder<bigint>;
};
/** The result of each `getEventProfilingInfo` parameter. */
type EventProfilingInfo = Results<typeof PROFILING_INFO>;
/** `clGetEventProfilingInfo`. */
declare function getEventProfilingInfo<Name extends keyof EventProfilingInfo>(event: Event, name: Name): EventProfilingInfo[Name];
/** `clCreateUserEvent`. Releasing it unset fails the commands behind it. */
declare function createUserEvent(context: Context): Event;
/** `clSetUserEventStatus`: `cl.COMPLETE`, or a negative number to fail the commands behind it. */
declare function setUserEventStatus(event: Event, status: number): void;
/** `clWaitForEvents`. It throws, and does not hang, if one waits for a user event that is not set. */
declare function waitForEvents(events: readonly Event[]): void;
/** Flushes, and resolves when all the events are complete or rejects when one fails. The event loop runs meanwhile. */
declare function waitForEventsAsync(events: readonly Event[]): Promise<void>;
/** `clSetEventCallback`. The callback runs once, on the JavaScript thread, with a negative status if the event failed. */
declare function setEventCallback<T = undefined>(event: Event, status: number, callback: (event: Event, status: number, userData: T) => void, userData?: T): void;
/** `clEnqueueMarkerWithWaitList`. It always returns its event. */
declare function enqueueMarkerWithWaitList(queue: Queue, waitList?: WaitList, _wantEvent?: boolean): Event;
/** `clEnqueueBarrierWithWaitList`. */
declare function enqueueBarrierWithWaitList<W extends boolean = false>(queue: Queue, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueMarker`, of OpenCL 1.1. */
declare function enqueueMarker(queue: Queue): Event;
/** `clEnqueueBarrier`, of OpenCL 1.1. */
declare function enqueueBarrier(queue: Queue): void;
/** `clEnqueueWaitForEvents`, of OpenCL 1.1. */
declare function enqueueWaitForEvents(queue: Queue, events: readonly Event[]): void;
/** One `clRetainEvent`. */
declare function retainEvent(event: Event): void;
/** One `clReleaseEvent`, at once. The last one kills the handle. */
declare function releaseEvent(event: Event): void;

/** A `cl_image_format`. */
interface ImageFormat {
    channel_order: number;
    channel_data_type: number;
}
/** A `cl_image_desc`, without the `image_` before each name. A field that is left out is 0. */
interface ImageDescription {
    /** One of the `MEM_OBJECT_IMAGE*` constants. */
    type: number;
    width: number;
    height?: number;
    depth?: number;
    array_size?: number;
    row_pitch?: number;
    slice_pitch?: number;
    /** The buffer whose memory the image shares. */
    buffer?: Mem | null;
}
/** A region of an image in host memory. */
interface ImageMapping<W extends boolean = boolean> extends Mapping<W> {
    rowPitch: number;
    /** 0 unless the image has slices or layers. */
    slicePitch: number;
}
declare const IMAGE_INFO: {
    4368: Decoder<ImageFormat>;
    4369: Decoder<number>;
    4370: Decoder<number>;
    4371: Decoder<number>;
    4372: Decoder<number>;
    4373: Decoder<number>;
    4374: Decoder<number>;
    4375: Decoder<number>;
    4376: Decoder<Handle<"mem"> | null>;
    4377: Decoder<number>;
    4378: Decoder<number>;
};
/** The result of each `getImageInfo` parameter. */
type ImageInfo = Results<typeof IMAGE_INFO>;
/** `clGetImageInfo`. */
declare function getImageInfo<Name extends keyof ImageInfo>(image: Mem, name: Name): ImageInfo[Name];
/** `clCreateImage`. */
declare function createImage(context: Context, flags: number, format: ImageFormat, description: ImageDescription, host?: HostData | null): Mem;
/** `clCreateImageWithProperties`. Core OpenCL defines no property, so `properties` must be empty. */
declare function createImageWithProperties(context: Context, properties: readonly number[] | null, flags: number, format: ImageFormat, description: ImageDescription, host?: HostData | null): Mem;
/** `clCreateImage2D`, of OpenCL 1.1. */
declare function createImage2D(context: Context, flags: number, format: ImageFormat, width: number, height: number, rowPitch?: number, host?: HostData | null): Mem;
/** `clCreateImage3D`, of OpenCL 1.1. */
declare function createImage3D(context: Context, flags: number, format: ImageFormat, width: number, height: number, depth: number, rowPitch?: number, slicePitch?: number, host?: HostData | null): Mem;
/** `clGetSupportedImageFormats`. */
declare function getSupportedImageFormats(context: Context, flags: number, type: number): ImageFormat[];
/** `clEnqueueReadImage`. A pitch of 0 means tightly packed. */
declare function enqueueReadImage<W extends boolean = false>(queue: Queue, image: Mem, blocking: Flag, origin: Coordinates, region: Coordinates, rowPitch: number, slicePitch: number, host: HostData, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueWriteImage`. A pitch of 0 means tightly packed. */
declare function enqueueWriteImage<W extends boolean = false>(queue: Queue, image: Mem, blocking: Flag, origin: Coordinates, region: Coordinates, rowPitch: number, slicePitch: number, host: HostData, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueFillImage`. The colour is four floats, or four 32-bit integers for an unnormalized format. */
declare function enqueueFillImage<W extends boolean = false>(queue: Queue, image: Mem, color: HostData, origin: Coordinates, region: Coordinates, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueCopyImage`. */
declare function enqueueCopyImage<W extends boolean = false>(queue: Queue, src: Mem, dst: Mem, srcOrigin: Coordinates, dstOrigin: Coordinates, region: Coordinates, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueCopyImageToBuffer`. */
declare function enqueueCopyImageToBuffer<W extends boolean = false>(queue: Queue, image: Mem, buffer: Mem, origin: Coordinates, region: Coordinates, offset: number, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueCopyBufferToImage`. */
declare function enqueueCopyBufferToImage<W extends boolean = false>(queue: Queue, buffer: Mem, image: Mem, offset: number, origin: Coordinates, region: Coordinates, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueMapImage`. The ArrayBuffer ends with the last pixel of the region. */
declare function enqueueMapImage<W extends boolean = false>(queue: Queue, image: Mem, blocking: Flag, flags: number, origin: Coordinates, region: Coordinates, waitList?: WaitList, wantEvent?: W): ImageMapping<W>;

/** The address of an object, for another library's C interface. It is valid only while the handle is live. */
declare function nativeHandle(handle: Handle): bigint;
/**
 * Retains the object at an address and returns its handle: the one it has, if that is live. You owe one release.
 *
 * The address is not checked. One that is not a live object of this kind crashes the process.
 */
declare function fromNativeHandle<K extends Exclude<Kind, 'svm'>>(kind: K, pointer: bigint): Handle<K>;

declare const KERNEL_INFO: {
    4496: Decoder<string>;
    4501: Decoder<string>;
    4497: Decoder<number>;
    4498: Decoder<number>;
    4499: Decoder<Handle<"context">>;
    4500: Decoder<Handle<"program">>;
};
/** The result of each `getKernelInfo` parameter. */
type KernelInfo = Results<typeof KERNEL_INFO>;
/** `clGetKernelInfo`. */
declare function getKernelInfo<Name extends keyof KernelInfo>(kernel: Kernel, name: Name): KernelInfo[Name];
declare const ARGUMENT_INFO: {
    4502: Decoder<number>;
    4503: Decoder<number>;
    4505: Decoder<number>;
    4504: Decoder<string>;
    4506: Decoder<string>;
};
/** The result of each `getKernelArgInfo` parameter. */
type KernelArgInfo = Results<typeof ARGUMENT_INFO>;
/** `clGetKernelArgInfo`. */
declare function getKernelArgInfo<Name extends keyof KernelArgInfo>(kernel: Kernel, index: number, name: Name): KernelArgInfo[Name];
declare const WORK_GROUP_INFO: {
    4528: Decoder<number>;
    4530: Decoder<number>;
    4531: Decoder<number>;
    4532: Decoder<number>;
    4529: Decoder<number[]>;
    4533: Decoder<number[]>;
};
/** The result of each `getKernelWorkGroupInfo` parameter. */
type KernelWorkGroupInfo = Results<typeof WORK_GROUP_INFO>;
/** `clGetKernelWorkGroupInfo`. */
declare function getKernelWorkGroupInfo<Name extends keyof KernelWorkGroupInfo>(kernel: Kernel, device: Device | null, name: Name): KernelWorkGroupInfo[Name];
/** The result of each `getKernelSubGroupInfo` parameter. */
interface KernelSubGroupInfo {
    [KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE]: number;
    [KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE]: number;
    [KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT]: number[];
    [KERNEL_MAX_NUM_SUB_GROUPS]: number;
    [KERNEL_COMPILE_NUM_SUB_GROUPS]: number;
}
/** `clGetKernelSubGroupInfo`. `input` is a local size for the `*_FOR_NDRANGE` parameters, and a count for `*_FOR_SUB_GROUP_COUNT`. */
declare function getKernelSubGroupInfo<Name extends keyof KernelSubGroupInfo>(kernel: Kernel, device: Device | null, name: Name, input?: readonly number[] | number | null): KernelSubGroupInfo[Name];
/** `clCreateKernel`. */
declare function createKernel(program: Program, name: string): Kernel;
/** `clCreateKernelsInProgram`. Each kernel owns a reference. */
declare function createKernelsInProgram(program: Program): Kernel[];
/** `clCloneKernel`. The clone starts with the same arguments. */
declare function cloneKernel(kernel: Kernel): Kernel;
/** One `clRetainKernel`. */
declare function retainKernel(kernel: Kernel): void;
/** One `clReleaseKernel`, at once. The last one kills the handle. */
declare function releaseKernel(kernel: Kernel): void;

/** `clEnqueueNDRangeKernel`. It throws if an argument is not set or has been released. */
declare function enqueueNDRangeKernel<W extends boolean = false>(queue: Queue, kernel: Kernel, workDim: number, offset: Coordinates | null, global: Coordinates, local?: Coordinates | null, waitList?: WaitList, wantEvent?: W): EventIf<W>;
/** `clEnqueueTask`: a launch of one work-item. */
declare function enqueueTask<W extends boolean = false>(queue: Queue, kernel: Kernel, waitList?: WaitList, wantEvent?: W): EventIf<W>;

declare const PIPE_INFO: {
    4384: Decoder<number>;
    4385: Decoder<number>;
    4386: Decoder<number[]>;
};
/** The result of each `getPipeInfo` parameter. */
type PipeInfo = Results<typeof PIPE_INFO>;
/** `clGetPipeInfo`. */
declare function getPipeInfo<Name extends keyof PipeInfo>(pipe: Mem, name: Name): PipeInfo[Name];
/** `clCreatePipe`. OpenCL defines no property for pipes, so `properties` must be empty. */
declare function createPipe(context: Context, flags: number, packetSize: number, maxPackets: number, properties?: readonly number[] | null): Mem;

declare const PLATFORM_INFO: {
    2304: Decoder<string>;
    2305: Decoder<string>;
    2306: Decoder<string>;
    2307: Decoder<string>;
    2308: Decoder<string>;
    2309: Decoder<number>;
    2310: Decoder<number>;
    2311: Decoder<NameVersion[]>;
};
/** The result of each `getPlatformInfo` parameter. */
type PlatformInfo = Results<typeof PLATFORM_INFO>;
/** `clGetPlatformInfo`. */
declare function getPlatformInfo<Name extends keyof PlatformInfo>(platform: Platform, name: Name): PlatformInfo[Name];
/** `clGetPlatformIDs`. With no driver installed it throws, and the message says what to install. */
declare function getPlatformIDs(): Platform[];
/** `clUnloadPlatformCompiler`. */
declare function unloadPlatformCompiler(platform: Platform): void;
/** `clUnloadCompiler`, of OpenCL 1.1: unloads the compiler of every platform. */
declare function unloadCompiler(): void;
/** `CL_VERSION_MAJOR`. */
declare function VERSION_MAJOR(version: number): number;
/** `CL_VERSION_MINOR`. */
declare function VERSION_MINOR(version: number): number;
/** `CL_VERSION_PATCH`. */
declare function VERSION_PATCH(version: number): number;
/** `CL_MAKE_VERSION`. */
declare function MAKE_VERSION(major: number, minor: number, patch: number): number;

declare const PROGRAM_INFO: {
    4448: Decoder<number>;
    4450: Decoder<number>;
    4449: Decoder<Handle<"context">>;
    4451: Decoder<Handle<"device">[]>;
    4452: Decoder<string>;
    4456: Decoder<string>;
    4453: Decoder<number[]>;
    4454: Decoder<Uint8Array<ArrayBufferLike>[]>;
    4455: Decoder<number>;
    4457: Decoder<Uint8Array<ArrayBufferLike>>;
    4458: Decoder<boolean>;
    4459: Decoder<boolean>;
};
/** The result of each `getProgramInfo` parameter. */
type ProgramInfo = Results<typeof PROGRAM_INFO>;
/** `clGetProgramInfo`. */
declare function getProgramInfo<Name extends keyof ProgramInfo>(program: Program, name: Name): ProgramInfo[Name];
/** `clCreateProgramWithSource`, from one string or several. */
declare function createProgramWithSource(context: Context, source: string | readonly string[]): Program;
/** `clCreateProgramWithBinary`, with one binary for each device, as `PROGRAM_BINARIES` gives them. */
declare function createProgramWithBinary(context: Context, devices: readonly Device[], binaries: readonly HostData[]): Program;
/** `clCreateProgramWithBuiltInKernels`. The names are a list, or one string with semicolons between them. */
declare function createProgramWithBuiltInKernels(context: Context, devices: readonly Device[], names: string | readonly string[]): Program;
/** `clCreateProgramWithIL`, from a SPIR-V module. */
declare function createProgramWithIL(context: Context, il: HostData): Program;
/** `clSetProgramSpecializationConstant`. The value is the constant's bytes. */
declare function setProgramSpecializationConstant(program: Program, id: number, value: HostData): void;
/** `clSetProgramReleaseCallback`, of OpenCL 2.2. Most drivers refuse it. */
declare function setProgramReleaseCallback<T = undefined>(program: Program, callback: DestructorCallback<Program, T>, userData?: T): void;
/** One `clRetainProgram`. */
declare function retainProgram(program: Program): void;
/** One `clReleaseProgram`, at once. The last one kills the handle. */
declare function releaseProgram(program: Program): void;

declare const QUEUE_INFO: {
    4240: Decoder<Handle<"context">>;
    4241: Decoder<Handle<"device">>;
    4242: Decoder<number>;
    4244: Decoder<number>;
    4243: Decoder<number>;
    4245: Decoder<Handle<"queue"> | null>;
    4248: Decoder<number[]>;
};
/** The result of each `getCommandQueueInfo` parameter. */
type CommandQueueInfo = Results<typeof QUEUE_INFO>;
/** `clGetCommandQueueInfo`. */
declare function getCommandQueueInfo<Name extends keyof CommandQueueInfo>(queue: Queue, name: Name): CommandQueueInfo[Name];
/** `clCreateCommandQueue`, with bits such as `cl.QUEUE_PROFILING_ENABLE`. It works on every version of OpenCL. */
declare function createCommandQueue(context: Context, device: Device, properties?: number | null): Queue;
/** `clCreateCommandQueueWithProperties`, with flat pairs such as `[cl.QUEUE_PROPERTIES, bits]`. */
declare function createCommandQueueWithProperties(context: Context, device: Device, properties?: readonly number[] | null): Queue;
/** `clSetDefaultDeviceCommandQueue`. */
declare function setDefaultDeviceCommandQueue(context: Context, device: Device, queue: Queue): void;
/** `clFlush`. */
declare function flush(queue: Queue): void;
/** `clFinish`. It throws, and does not hang, if a command waits for a user event that is not set. */
declare function finish(queue: Queue): void;
/** Flushes the queue, and settles when the commands now on it have ended. The event loop runs meanwhile. */
declare function finishAsync(queue: Queue): Promise<void>;
/** One `clRetainCommandQueue`. */
declare function retainCommandQueue(queue: Queue): void;
/** One `clReleaseCommandQueue`, at once. The last one kills the handle. */
declare function releaseCommandQueue(queue: Queue): void;

declare const SAMPLER_INFO: {
    4433: Decoder<Handle<"context">>;
    4432: Decoder<number>;
    4435: Decoder<number>;
    4436: Decoder<number>;
    4434: Decoder<boolean>;
    4440: Decoder<number[]>;
};
/** The result of each `getSamplerInfo` parameter. */
type SamplerInfo = Results<typeof SAMPLER_INFO>;
/** `clGetSamplerInfo`. */
declare function getSamplerInfo<Name extends keyof SamplerInfo>(sampler: Sampler, name: Name): SamplerInfo[Name];
/** `clCreateSampler`. */
declare function createSampler(context: Context, normalizedCoords: Flag, addressingMode: number, filterMode: number): Sampler;
/** `clCreateSamplerWithProperties`, with flat pairs such as `[cl.SAMPLER_NORMALIZED_COORDS, false]`. */
declare function createSamplerWithProperties(context: Context, properties?: readonly (number | boolean)[] | null): Sampler;
/** One `clRetainSampler`. */
declare function retainSampler(sampler: Sampler): void;
/** One `clReleaseSampler`, at once. The last one kills the handle. */
declare function releaseSampler(sampler: Sampler): void;

/** The arrays whose elements have an OpenCL C type. */
type TypedArray = Int8Array | Uint8Array | Uint8ClampedArray | Int16Array | Uint16Array | Int32Array | Uint32Array | BigInt64Array | BigUint64Array | HalfArray | Float32Array | Float64Array;
/** `Float16Array`, where the program's TypeScript library has it. */
type HalfArray = typeof globalThis extends {
    Float16Array: {
        prototype: infer Prototype;
    };
} ? Prototype : never;
/** A new array of this type, whose buffer is known not to be shared. */
type Fresh<T extends TypedArray> = T & ReturnType<T['slice']>;
/** The class of a typed array, such as `Float32Array`. */
interface TypedArrayClass<T extends TypedArray> {
    new (length: number): T;
    readonly prototype: T;
    readonly BYTES_PER_ELEMENT: number;
    readonly name: string;
}

/** An array on the device. Commands on it run in the order that they were given. */
interface DeviceArray<T extends TypedArray = TypedArray> {
    /** The memory, for the flat API. */
    readonly buffer: Mem;
    /** The class of the arrays that `read` returns. */
    readonly type: TypedArrayClass<T>;
    /** The number of elements. */
    readonly length: number;
    /** The number of bytes. */
    readonly byteLength: number;
    /** True once the array, or its device, has been released. */
    readonly released: boolean;
    /** A name of your choice, shown in errors and leak reports. */
    label: string | undefined;
    /** Copies the array to the host, after the commands before it. With `offset`, `into` may be a part of it. */
    read(): Promise<Fresh<T>>;
    read<Into extends T>(into: Into, offset?: number): Promise<Into>;
    /** Like `read`, but blocks the thread. */
    readSync(): Fresh<T>;
    readSync<Into extends T>(into: Into, offset?: number): Into;
    /** Copies `source` to the device. Leave `source` alone until the promise settles. With `offset`, it may be a part. */
    write(source: T, offset?: number): Promise<void>;
    /** Like `write`, but blocks the thread. */
    writeSync(source: T, offset?: number): void;
    /** Sets every element, or those from `start` to `end` as a typed array would. It returns at once. */
    fill(value: T[number], start?: number, end?: number): this;
    /** Gives the memory back. Commands that are already enqueued still run. A second call does nothing. */
    release(): void;
    /** The same as `release()`. */
    [Symbol.dispose](): void;
}

/** A device, a type of device, or part of the name of a device or its platform. */
type DeviceChoice = Device | 'cpu' | 'gpu' | (string & {});

/** A typed array in page-locked memory, which a GPU reads and writes directly. After release its length is 0. */
type PinnedArray<T extends TypedArray = TypedArray> = T & {
    /** Gives the memory back, once no transfer is using it. A second call does nothing. */
    release(): void;
    /** The same as `release()`. */
    [Symbol.dispose](): void;
};

/** The options of `compile` and `compileFile`. */
interface CompileOptions {
    /** The compiler's options, such as `'-cl-fast-relaxed-math'`. */
    options?: string;
    /** Macros to define. A boolean is 1 or 0, a string is taken as written, and a number as JavaScript prints it. */
    defines?: Readonly<Record<string, string | number | bigint | boolean>>;
    /** The folders to look for headers in, as paths or `file:` URLs. */
    includeDirs?: readonly (string | FileUrl)[];
}
/** A `URL` whose protocol is `file:`. */
interface FileUrl {
    readonly href: string;
}

/** One to three sizes. */
type Sizes = number | readonly number[];
/** The work-items of a launch. */
interface LaunchRange {
    /** How many there are. */
    global: Sizes;
    /** How many make a work-group. The driver chooses if this is left out. */
    local?: Sizes;
    /** The first one's id. */
    offset?: Sizes;
}
/** A kernel as a function. A call enqueues the launch and returns at once; reading a result waits for it. */
interface KernelFunction<Arguments extends readonly unknown[] = (DeviceArray | KernelArgument)[]> {
    (range: LaunchRange, ...args: Arguments): void;
    /** The kernel, for the flat API. A call leaves its arguments unset. */
    readonly kernel: Kernel;
    /** The kernel's parameters, as the driver reports them. */
    readonly parameters: readonly {
        readonly name: string;
        readonly type: string;
    }[];
}

/** A compiled program. */
interface CompiledProgram<Names extends string = string> {
    /** Its kernels, by name. */
    readonly kernels: Readonly<Record<Names, KernelFunction>>;
    /** What the compiler printed, warnings included. */
    readonly log: string;
}
/** For each kernel's name, the types of its arguments after the range. */
type KernelSignatures<Kernels> = object & {
    readonly [Name in keyof Kernels]: readonly unknown[];
};
/** A compiled program whose kernels' arguments the type checker knows. */
interface TypedProgram<Kernels extends KernelSignatures<Kernels>> extends Omit<CompiledProgram, 'kernels'> {
    /** Its kernels, by name. */
    readonly kernels: {
        readonly [Name in keyof Kernels]: KernelFunction<Kernels[Name]>;
    };
}

/** The options of `open`. */
interface OpenOptions {
    /** The default is `OPENCL_NAPI_DEVICE`, or else the best device, GPUs first. */
    device?: DeviceChoice;
}
/** A device that is open for computing: a context, an in-order queue, a pool of buffers and a cache of programs. */
interface Gpu {
    /** The device, for the flat API. */
    readonly device: Device;
    /** The context, for the flat API. */
    readonly context: Context;
    /** The queue that every array and kernel here uses, for the flat API. */
    readonly queue: Queue;
    /** The device's name. */
    readonly name: string;
    /** True once it has been released. */
    readonly released: boolean;
    /** Builds OpenCL C off this thread, or finds it in the cache. A failure rejects with the compiler's log. The type argument gives each kernel's argument types. */
    compile<Kernels extends KernelSignatures<Kernels> = never>(source: [Kernels] extends [never] ? never : string | readonly string[], options?: CompileOptions): Promise<TypedProgram<Kernels>>;
    /** Builds OpenCL C off this thread, or finds it in the cache. A failure rejects with the compiler's log. */
    compile<Names extends string = string>(source: string | readonly string[], options?: CompileOptions): Promise<CompiledProgram<Names>>;
    /** Like `compile`, but blocks the thread. The type argument gives each kernel's argument types. */
    compileSync<Kernels extends KernelSignatures<Kernels> = never>(source: [Kernels] extends [never] ? never : string | readonly string[], options?: CompileOptions): TypedProgram<Kernels>;
    /** Like `compile`, but blocks the thread. */
    compileSync<Names extends string = string>(source: string | readonly string[], options?: CompileOptions): CompiledProgram<Names>;
    /** Like `compile`, from a file. Headers beside it are found, and errors name the file and line. The type argument gives each kernel's argument types. */
    compileFile<Kernels extends KernelSignatures<Kernels> = never>(path: [Kernels] extends [never] ? never : string | FileUrl, options?: CompileOptions): Promise<TypedProgram<Kernels>>;
    /** Like `compile`, from a file. Headers beside it are found, and errors name the file and line. */
    compileFile<Names extends string = string>(path: string | FileUrl, options?: CompileOptions): Promise<CompiledProgram<Names>>;
    /** Like `compileFile`, but blocks the thread. The type argument gives each kernel's argument types. */
    compileFileSync<Kernels extends KernelSignatures<Kernels> = never>(path: [Kernels] extends [never] ? never : string | FileUrl, options?: CompileOptions): TypedProgram<Kernels>;
    /** Like `compileFile`, but blocks the thread. */
    compileFileSync<Names extends string = string>(path: string | FileUrl, options?: CompileOptions): CompiledProgram<Names>;
    /** Copies a typed array to the device. `source` is free to change as soon as this returns. */
    array<T extends TypedArray>(source: T): DeviceArray<Widened<T>>;
    /** An array of zeros. */
    zeros<T extends TypedArray>(type: TypedArrayClass<T>, length: number): DeviceArray<T>;
    /** An array with whatever the memory held before. */
    empty<T extends TypedArray>(type: TypedArrayClass<T>, length: number): DeviceArray<T>;
    /** A host array of zeros that `read` and `write` move at the full speed of the bus. It waits for the queue. */
    pinned<T extends TypedArray>(type: TypedArrayClass<T>, length: number): PinnedArray<T>;
    /** Resolves when every command so far has ended. */
    finish(): Promise<void>;
    /** Frees everything that was made here. A second call does nothing. */
    release(): void;
    /** The same as `release()`. */
    [Symbol.dispose](): void;
}
/** The built-in class that a typed array belongs to: `Uint8Array` for a `Buffer`, for example. */
type Widened<T extends TypedArray> = Extract<TypedArray, {
    [Symbol.toStringTag]: T[typeof Symbol.toStringTag];
}>;
/** Opens a device for computing, in a context of its own. Dropping the result frees it all, and so does `release()`. */
declare function open(settings?: OpenOptions): Gpu;

type NumberName = 'char' | 'uchar' | 'short' | 'ushort' | 'int' | 'uint' | 'half' | 'float' | 'double';
type BigIntName = 'long' | 'ulong';
type Lanes = 2 | 3 | 4 | 8 | 16;
/** The type of a struct's field: a built-in scalar or vector of OpenCL C, or another struct. */
type FieldType = `${NumberName | BigIntName}${'' | Lanes}` | {
    readonly name: string;
    readonly fields: StructFields;
};
/** A struct's fields, in order. */
interface StructFields {
    readonly [name: string]: FieldType;
}
/** A struct as `unpack` gives it. A vector is an array, and a 64-bit integer a bigint. */
type StructValue<Fields extends StructFields> = {
    -readonly [Name in keyof Fields]: Fields[Name] extends {
        fields: infer Inner extends StructFields;
    } ? StructValue<Inner> : Fields[Name] extends NumberName ? number : Fields[Name] extends BigIntName ? bigint : Fields[Name] extends `${BigIntName}${Lanes}` ? bigint[] : number[];
};
/** A struct as `pack` takes it. A 64-bit integer may be a safe integer too. */
type StructInput<Fields extends StructFields> = {
    readonly [Name in keyof Fields]: Fields[Name] extends {
        fields: infer Inner extends StructFields;
    } ? StructInput<Inner> : Fields[Name] extends NumberName ? number : Fields[Name] extends BigIntName ? bigint | number : ArrayLike<Fields[Name] extends `${BigIntName}${Lanes}` ? bigint | number : number>;
};
/** A struct type that the host and kernels share. */
interface Struct<Fields extends StructFields = StructFields> {
    /** Its name in OpenCL C. */
    readonly name: string;
    /** The type of each field. */
    readonly fields: Fields;
    /** Its size in bytes, with padding. */
    readonly size: number;
    /** The number of bytes that its address is a multiple of. */
    readonly alignment: number;
    /** Where each field starts, in bytes. */
    readonly offsets: {
        readonly [Name in keyof Fields]: number;
    };
    /** Its typedef, after those of the structs in it, to put before a kernel. Repeating it does no harm. */
    readonly source: string;
    /** The bytes of one struct, for an argument, or of a list, for an array. Padding is zero. */
    pack(value: StructInput<Fields> | readonly StructInput<Fields>[]): Uint8Array;
    /** The structs in these bytes. */
    unpack(bytes: HostData): StructValue<Fields>[];
}
/** Describes a struct once, for the host and for kernels. A vector of three takes the room of four, as in OpenCL C. */
declare function struct<const Fields extends StructFields>(name: string, fields: Fields): Struct<Fields>;

/** Changes this thread's settings, and returns them all. Those left out stay as they are. */
declare function configure(changes?: Partial<Settings>): Settings;

export {
  A,
  ABGR,
  ADDRESS_CLAMP,
  ADDRESS_CLAMP_TO_EDGE,
  ADDRESS_MIRRORED_REPEAT,
  ADDRESS_NONE,
  ADDRESS_REPEAT,
  ARGB,
  BGRA,
  BLOCKING,
  BUFFER_CREATE_TYPE_REGION,
  BUILD_ERROR,
  BUILD_IN_PROGRESS,
  BUILD_NONE,
  BUILD_PROGRAM_FAILURE,
  BUILD_SUCCESS,
  COMMAND_ACQUIRE_GL_OBJECTS,
  COMMAND_BARRIER,
  COMMAND_COPY_BUFFER,
  COMMAND_COPY_BUFFER_RECT,
  COMMAND_COPY_BUFFER_TO_IMAGE,
  COMMAND_COPY_IMAGE,
  COMMAND_COPY_IMAGE_TO_BUFFER,
  COMMAND_FILL_BUFFER,
  COMMAND_FILL_IMAGE,
  COMMAND_MAP_BUFFER,
  COMMAND_MAP_IMAGE,
  COMMAND_MARKER,
  COMMAND_MIGRATE_MEM_OBJECTS,
  COMMAND_NATIVE_KERNEL,
  COMMAND_NDRANGE_KERNEL,
  COMMAND_READ_BUFFER,
  COMMAND_READ_BUFFER_RECT,
  COMMAND_READ_IMAGE,
  COMMAND_RELEASE_GL_OBJECTS,
  COMMAND_SVM_FREE,
  COMMAND_SVM_MAP,
  COMMAND_SVM_MEMCPY,
  COMMAND_SVM_MEMFILL,
  COMMAND_SVM_MIGRATE_MEM,
  COMMAND_SVM_UNMAP,
  COMMAND_TASK,
  COMMAND_UNMAP_MEM_OBJECT,
  COMMAND_USER,
  COMMAND_WRITE_BUFFER,
  COMMAND_WRITE_BUFFER_RECT,
  COMMAND_WRITE_IMAGE,
  COMPILER_NOT_AVAILABLE,
  COMPILE_PROGRAM_FAILURE,
  COMPLETE,
  CONTEXT_DEVICES,
  CONTEXT_INTEROP_USER_SYNC,
  CONTEXT_NUM_DEVICES,
  CONTEXT_PLATFORM,
  CONTEXT_PROPERTIES,
  CONTEXT_REFERENCE_COUNT,
  DEPTH,
  DEPTH_STENCIL,
  DEVICE_ADDRESS_BITS,
  DEVICE_AFFINITY_DOMAIN_L1_CACHE,
  DEVICE_AFFINITY_DOMAIN_L2_CACHE,
  DEVICE_AFFINITY_DOMAIN_L3_CACHE,
  DEVICE_AFFINITY_DOMAIN_L4_CACHE,
  DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
  DEVICE_AFFINITY_DOMAIN_NUMA,
  DEVICE_ATOMIC_FENCE_CAPABILITIES,
  DEVICE_ATOMIC_MEMORY_CAPABILITIES,
  DEVICE_ATOMIC_ORDER_ACQ_REL,
  DEVICE_ATOMIC_ORDER_RELAXED,
  DEVICE_ATOMIC_ORDER_SEQ_CST,
  DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
  DEVICE_ATOMIC_SCOPE_DEVICE,
  DEVICE_ATOMIC_SCOPE_WORK_GROUP,
  DEVICE_ATOMIC_SCOPE_WORK_ITEM,
  DEVICE_AVAILABLE,
  DEVICE_BUILT_IN_KERNELS,
  DEVICE_BUILT_IN_KERNELS_WITH_VERSION,
  DEVICE_COMPILER_AVAILABLE,
  DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
  DEVICE_DOUBLE_FP_CONFIG,
  DEVICE_ENDIAN_LITTLE,
  DEVICE_ERROR_CORRECTION_SUPPORT,
  DEVICE_EXECUTION_CAPABILITIES,
  DEVICE_EXTENSIONS,
  DEVICE_EXTENSIONS_WITH_VERSION,
  DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT,
  DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
  DEVICE_GLOBAL_MEM_CACHE_SIZE,
  DEVICE_GLOBAL_MEM_CACHE_TYPE,
  DEVICE_GLOBAL_MEM_SIZE,
  DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE,
  DEVICE_HALF_FP_CONFIG,
  DEVICE_HOST_UNIFIED_MEMORY,
  DEVICE_ILS_WITH_VERSION,
  DEVICE_IL_VERSION,
  DEVICE_IMAGE2D_MAX_HEIGHT,
  DEVICE_IMAGE2D_MAX_WIDTH,
  DEVICE_IMAGE3D_MAX_DEPTH,
  DEVICE_IMAGE3D_MAX_HEIGHT,
  DEVICE_IMAGE3D_MAX_WIDTH,
  DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
  DEVICE_IMAGE_MAX_ARRAY_SIZE,
  DEVICE_IMAGE_MAX_BUFFER_SIZE,
  DEVICE_IMAGE_PITCH_ALIGNMENT,
  DEVICE_IMAGE_SUPPORT,
  DEVICE_LATEST_CONFORMANCE_VERSION_PASSED,
  DEVICE_LINKER_AVAILABLE,
  DEVICE_LOCAL_MEM_SIZE,
  DEVICE_LOCAL_MEM_TYPE,
  DEVICE_MAX_CLOCK_FREQUENCY,
  DEVICE_MAX_COMPUTE_UNITS,
  DEVICE_MAX_CONSTANT_ARGS,
  DEVICE_MAX_CONSTANT_BUFFER_SIZE,
  DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
  DEVICE_MAX_MEM_ALLOC_SIZE,
  DEVICE_MAX_NUM_SUB_GROUPS,
  DEVICE_MAX_ON_DEVICE_EVENTS,
  DEVICE_MAX_ON_DEVICE_QUEUES,
  DEVICE_MAX_PARAMETER_SIZE,
  DEVICE_MAX_PIPE_ARGS,
  DEVICE_MAX_READ_IMAGE_ARGS,
  DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
  DEVICE_MAX_SAMPLERS,
  DEVICE_MAX_WORK_GROUP_SIZE,
  DEVICE_MAX_WORK_ITEM_DIMENSIONS,
  DEVICE_MAX_WORK_ITEM_SIZES,
  DEVICE_MAX_WRITE_IMAGE_ARGS,
  DEVICE_MEM_BASE_ADDR_ALIGN,
  DEVICE_MIN_DATA_TYPE_ALIGN_SIZE,
  DEVICE_NAME,
  DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
  DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
  DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
  DEVICE_NATIVE_VECTOR_WIDTH_HALF,
  DEVICE_NATIVE_VECTOR_WIDTH_INT,
  DEVICE_NATIVE_VECTOR_WIDTH_LONG,
  DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
  DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
  DEVICE_NOT_AVAILABLE,
  DEVICE_NOT_FOUND,
  DEVICE_NUMERIC_VERSION,
  DEVICE_OPENCL_C_ALL_VERSIONS,
  DEVICE_OPENCL_C_FEATURES,
  DEVICE_OPENCL_C_VERSION,
  DEVICE_PARENT_DEVICE,
  DEVICE_PARTITION_AFFINITY_DOMAIN,
  DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
  DEVICE_PARTITION_BY_COUNTS,
  DEVICE_PARTITION_BY_COUNTS_LIST_END,
  DEVICE_PARTITION_EQUALLY,
  DEVICE_PARTITION_FAILED,
  DEVICE_PARTITION_MAX_SUB_DEVICES,
  DEVICE_PARTITION_PROPERTIES,
  DEVICE_PARTITION_TYPE,
  DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
  DEVICE_PIPE_MAX_PACKET_SIZE,
  DEVICE_PIPE_SUPPORT,
  DEVICE_PLATFORM,
  DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
  DEVICE_PREFERRED_INTEROP_USER_SYNC,
  DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT,
  DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,
  DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
  DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
  DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
  DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
  DEVICE_PREFERRED_VECTOR_WIDTH_INT,
  DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
  DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
  DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
  DEVICE_PRINTF_BUFFER_SIZE,
  DEVICE_PROFILE,
  DEVICE_PROFILING_TIMER_RESOLUTION,
  DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
  DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
  DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
  DEVICE_QUEUE_ON_HOST_PROPERTIES,
  DEVICE_QUEUE_PROPERTIES,
  DEVICE_QUEUE_REPLACEABLE_DEFAULT,
  DEVICE_QUEUE_SUPPORTED,
  DEVICE_REFERENCE_COUNT,
  DEVICE_SINGLE_FP_CONFIG,
  DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
  DEVICE_SVM_ATOMICS,
  DEVICE_SVM_CAPABILITIES,
  DEVICE_SVM_COARSE_GRAIN_BUFFER,
  DEVICE_SVM_FINE_GRAIN_BUFFER,
  DEVICE_SVM_FINE_GRAIN_SYSTEM,
  DEVICE_TYPE,
  DEVICE_TYPE_ACCELERATOR,
  DEVICE_TYPE_ALL,
  DEVICE_TYPE_CPU,
  DEVICE_TYPE_CUSTOM,
  DEVICE_TYPE_DEFAULT,
  DEVICE_TYPE_GPU,
  DEVICE_VENDOR,
  DEVICE_VENDOR_ID,
  DEVICE_VERSION,
  DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
  DRIVER_VERSION,
  EVENT_COMMAND_EXECUTION_STATUS,
  EVENT_COMMAND_QUEUE,
  EVENT_COMMAND_TYPE,
  EVENT_CONTEXT,
  EVENT_REFERENCE_COUNT,
  EXEC_KERNEL,
  EXEC_NATIVE_KERNEL,
  EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
  FALSE,
  FILTER_LINEAR,
  FILTER_NEAREST,
  FLOAT,
  FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
  FP_DENORM,
  FP_FMA,
  FP_INF_NAN,
  FP_ROUND_TO_INF,
  FP_ROUND_TO_NEAREST,
  FP_ROUND_TO_ZERO,
  FP_SOFT_FLOAT,
  GLOBAL,
  HALF_FLOAT,
  IMAGE_ARRAY_SIZE,
  IMAGE_BUFFER,
  IMAGE_DEPTH,
  IMAGE_ELEMENT_SIZE,
  IMAGE_FORMAT,
  IMAGE_FORMAT_MISMATCH,
  IMAGE_FORMAT_NOT_SUPPORTED,
  IMAGE_HEIGHT,
  IMAGE_NUM_MIP_LEVELS,
  IMAGE_NUM_SAMPLES,
  IMAGE_ROW_PITCH,
  IMAGE_SLICE_PITCH,
  IMAGE_WIDTH,
  INTENSITY,
  INVALID_ARG_INDEX,
  INVALID_ARG_SIZE,
  INVALID_ARG_VALUE,
  INVALID_BINARY,
  INVALID_BUFFER_SIZE,
  INVALID_BUILD_OPTIONS,
  INVALID_COMMAND_QUEUE,
  INVALID_COMPILER_OPTIONS,
  INVALID_CONTEXT,
  INVALID_DEVICE,
  INVALID_DEVICE_PARTITION_COUNT,
  INVALID_DEVICE_QUEUE,
  INVALID_DEVICE_TYPE,
  INVALID_EVENT,
  INVALID_EVENT_WAIT_LIST,
  INVALID_GLOBAL_OFFSET,
  INVALID_GLOBAL_WORK_SIZE,
  INVALID_GL_OBJECT,
  INVALID_HOST_PTR,
  INVALID_IMAGE_DESCRIPTOR,
  INVALID_IMAGE_FORMAT_DESCRIPTOR,
  INVALID_IMAGE_SIZE,
  INVALID_KERNEL,
  INVALID_KERNEL_ARGS,
  INVALID_KERNEL_DEFINITION,
  INVALID_KERNEL_NAME,
  INVALID_LINKER_OPTIONS,
  INVALID_MEM_OBJECT,
  INVALID_MIP_LEVEL,
  INVALID_OPERATION,
  INVALID_PIPE_SIZE,
  INVALID_PLATFORM,
  INVALID_PROGRAM,
  INVALID_PROGRAM_EXECUTABLE,
  INVALID_PROPERTY,
  INVALID_QUEUE_PROPERTIES,
  INVALID_SAMPLER,
  INVALID_SPEC_ID,
  INVALID_VALUE,
  INVALID_WORK_DIMENSION,
  INVALID_WORK_GROUP_SIZE,
  INVALID_WORK_ITEM_SIZE,
  KERNEL_ARG_ACCESS_NONE,
  KERNEL_ARG_ACCESS_QUALIFIER,
  KERNEL_ARG_ACCESS_READ_ONLY,
  KERNEL_ARG_ACCESS_READ_WRITE,
  KERNEL_ARG_ACCESS_WRITE_ONLY,
  KERNEL_ARG_ADDRESS_CONSTANT,
  KERNEL_ARG_ADDRESS_GLOBAL,
  KERNEL_ARG_ADDRESS_LOCAL,
  KERNEL_ARG_ADDRESS_PRIVATE,
  KERNEL_ARG_ADDRESS_QUALIFIER,
  KERNEL_ARG_INFO_NOT_AVAILABLE,
  KERNEL_ARG_NAME,
  KERNEL_ARG_TYPE_CONST,
  KERNEL_ARG_TYPE_NAME,
  KERNEL_ARG_TYPE_NONE,
  KERNEL_ARG_TYPE_PIPE,
  KERNEL_ARG_TYPE_QUALIFIER,
  KERNEL_ARG_TYPE_RESTRICT,
  KERNEL_ARG_TYPE_VOLATILE,
  KERNEL_ATTRIBUTES,
  KERNEL_COMPILE_NUM_SUB_GROUPS,
  KERNEL_COMPILE_WORK_GROUP_SIZE,
  KERNEL_CONTEXT,
  KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
  KERNEL_EXEC_INFO_SVM_PTRS,
  KERNEL_FUNCTION_NAME,
  KERNEL_GLOBAL_WORK_SIZE,
  KERNEL_LOCAL_MEM_SIZE,
  KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
  KERNEL_MAX_NUM_SUB_GROUPS,
  KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
  KERNEL_NUM_ARGS,
  KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
  KERNEL_PRIVATE_MEM_SIZE,
  KERNEL_PROGRAM,
  KERNEL_REFERENCE_COUNT,
  KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
  KERNEL_WORK_GROUP_SIZE,
  KHRONOS_VENDOR_ID_CODEPLAY,
  LINKER_NOT_AVAILABLE,
  LINK_PROGRAM_FAILURE,
  LOCAL,
  LUMINANCE,
  MAKE_VERSION,
  MAP_FAILURE,
  MAP_READ,
  MAP_WRITE,
  MAP_WRITE_INVALIDATE_REGION,
  MAX_SIZE_RESTRICTION_EXCEEDED,
  MEM_ALLOC_HOST_PTR,
  MEM_ASSOCIATED_MEMOBJECT,
  MEM_CONTEXT,
  MEM_COPY_HOST_PTR,
  MEM_COPY_OVERLAP,
  MEM_FLAGS,
  MEM_HOST_NO_ACCESS,
  MEM_HOST_PTR,
  MEM_HOST_READ_ONLY,
  MEM_HOST_WRITE_ONLY,
  MEM_KERNEL_READ_AND_WRITE,
  MEM_MAP_COUNT,
  MEM_OBJECT_ALLOCATION_FAILURE,
  MEM_OBJECT_BUFFER,
  MEM_OBJECT_IMAGE1D,
  MEM_OBJECT_IMAGE1D_ARRAY,
  MEM_OBJECT_IMAGE1D_BUFFER,
  MEM_OBJECT_IMAGE2D,
  MEM_OBJECT_IMAGE2D_ARRAY,
  MEM_OBJECT_IMAGE3D,
  MEM_OBJECT_PIPE,
  MEM_OFFSET,
  MEM_PROPERTIES,
  MEM_READ_ONLY,
  MEM_READ_WRITE,
  MEM_REFERENCE_COUNT,
  MEM_SIZE,
  MEM_SVM_ATOMICS,
  MEM_SVM_FINE_GRAIN_BUFFER,
  MEM_TYPE,
  MEM_USES_SVM_POINTER,
  MEM_USE_HOST_PTR,
  MEM_WRITE_ONLY,
  MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
  MIGRATE_MEM_OBJECT_HOST,
  MISALIGNED_SUB_BUFFER_OFFSET,
  NAME_VERSION_MAX_NAME_SIZE,
  NONE,
  NON_BLOCKING,
  OUT_OF_HOST_MEMORY,
  OUT_OF_RESOURCES,
  OpenCLError,
  PIPE_MAX_PACKETS,
  PIPE_PACKET_SIZE,
  PIPE_PROPERTIES,
  PLATFORM_EXTENSIONS,
  PLATFORM_EXTENSIONS_WITH_VERSION,
  PLATFORM_HOST_TIMER_RESOLUTION,
  PLATFORM_NAME,
  PLATFORM_NOT_FOUND_KHR,
  PLATFORM_NUMERIC_VERSION,
  PLATFORM_PROFILE,
  PLATFORM_VENDOR,
  PLATFORM_VERSION,
  PROFILING_COMMAND_COMPLETE,
  PROFILING_COMMAND_END,
  PROFILING_COMMAND_QUEUED,
  PROFILING_COMMAND_START,
  PROFILING_COMMAND_SUBMIT,
  PROFILING_INFO_NOT_AVAILABLE,
  PROGRAM_BINARIES,
  PROGRAM_BINARY_SIZES,
  PROGRAM_BINARY_TYPE,
  PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
  PROGRAM_BINARY_TYPE_EXECUTABLE,
  PROGRAM_BINARY_TYPE_LIBRARY,
  PROGRAM_BINARY_TYPE_NONE,
  PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
  PROGRAM_BUILD_LOG,
  PROGRAM_BUILD_OPTIONS,
  PROGRAM_BUILD_STATUS,
  PROGRAM_CONTEXT,
  PROGRAM_DEVICES,
  PROGRAM_IL,
  PROGRAM_KERNEL_NAMES,
  PROGRAM_NUM_DEVICES,
  PROGRAM_NUM_KERNELS,
  PROGRAM_REFERENCE_COUNT,
  PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT,
  PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT,
  PROGRAM_SOURCE,
  QUEUED,
  QUEUE_CONTEXT,
  QUEUE_DEVICE,
  QUEUE_DEVICE_DEFAULT,
  QUEUE_ON_DEVICE,
  QUEUE_ON_DEVICE_DEFAULT,
  QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
  QUEUE_PROFILING_ENABLE,
  QUEUE_PROPERTIES,
  QUEUE_PROPERTIES_ARRAY,
  QUEUE_REFERENCE_COUNT,
  QUEUE_SIZE,
  R,
  RA,
  READ_ONLY_CACHE,
  READ_WRITE_CACHE,
  RG,
  RGB,
  RGBA,
  RGBx,
  RGx,
  RUNNING,
  Rx,
  SAMPLER_ADDRESSING_MODE,
  SAMPLER_CONTEXT,
  SAMPLER_FILTER_MODE,
  SAMPLER_LOD_MAX,
  SAMPLER_LOD_MIN,
  SAMPLER_MIP_FILTER_MODE,
  SAMPLER_NORMALIZED_COORDS,
  SAMPLER_PROPERTIES,
  SAMPLER_REFERENCE_COUNT,
  SIGNED_INT16,
  SIGNED_INT32,
  SIGNED_INT8,
  SNORM_INT16,
  SNORM_INT8,
  SUBMITTED,
  SUCCESS,
  SVMAlloc,
  SVMFree,
  TRUE,
  UNORM_INT16,
  UNORM_INT24,
  UNORM_INT8,
  UNORM_INT_101010,
  UNORM_INT_101010_2,
  UNORM_SHORT_555,
  UNORM_SHORT_565,
  UNSIGNED_INT16,
  UNSIGNED_INT32,
  UNSIGNED_INT8,
  VERSION_MAJOR,
  VERSION_MAJOR_BITS,
  VERSION_MAJOR_MASK,
  VERSION_MINOR,
  VERSION_MINOR_BITS,
  VERSION_MINOR_MASK,
  VERSION_PATCH,
  VERSION_PATCH_BITS,
  VERSION_PATCH_MASK,
  buildProgram,
  buildProgramAsync,
  cloneKernel,
  compileProgram,
  compileProgramAsync,
  configure,
  createBuffer,
  createBufferWithProperties,
  createCommandQueue,
  createCommandQueueWithProperties,
  createContext,
  createContextFromType,
  createImage,
  createImage2D,
  createImage3D,
  createImageWithProperties,
  createKernel,
  createKernelsInProgram,
  createPipe,
  createProgramWithBinary,
  createProgramWithBuiltInKernels,
  createProgramWithIL,
  createProgramWithSource,
  createSampler,
  createSamplerWithProperties,
  createSubBuffer,
  createSubDevices,
  createUserEvent,
  enqueueBarrier,
  enqueueBarrierWithWaitList,
  enqueueCopyBuffer,
  enqueueCopyBufferRect,
  enqueueCopyBufferToImage,
  enqueueCopyImage,
  enqueueCopyImageToBuffer,
  enqueueFillBuffer,
  enqueueFillImage,
  enqueueMapBuffer,
  enqueueMapImage,
  enqueueMarker,
  enqueueMarkerWithWaitList,
  enqueueMigrateMemObjects,
  enqueueNDRangeKernel,
  enqueueReadBuffer,
  enqueueReadBufferRect,
  enqueueReadImage,
  enqueueSVMFree,
  enqueueSVMMap,
  enqueueSVMMemFill,
  enqueueSVMMemcpy,
  enqueueSVMMigrateMem,
  enqueueSVMUnmap,
  enqueueTask,
  enqueueUnmapMemObject,
  enqueueWaitForEvents,
  enqueueWriteBuffer,
  enqueueWriteBufferRect,
  enqueueWriteImage,
  finish,
  finishAsync,
  flush,
  fromNativeHandle,
  getCommandQueueInfo,
  getContextInfo,
  getDeviceAndHostTimer,
  getDeviceIDs,
  getDeviceInfo,
  getEventInfo,
  getEventProfilingInfo,
  getHostTimer,
  getImageInfo,
  getKernelArgInfo,
  getKernelInfo,
  getKernelSubGroupInfo,
  getKernelWorkGroupInfo,
  getMemObjectInfo,
  getPipeInfo,
  getPlatformIDs,
  getPlatformInfo,
  getProgramBuildInfo,
  getProgramInfo,
  getSamplerInfo,
  getSupportedImageFormats,
  keep,
  linkProgram,
  linkProgramAsync,
  liveObjects,
  memoryInfo,
  nativeHandle,
  open,
  reclaim,
  referenceCounts,
  registerCache,
  releaseAll,
  releaseCommandQueue,
  releaseContext,
  releaseDevice,
  releaseEvent,
  releaseKernel,
  releaseMemObject,
  releaseProgram,
  releaseSampler,
  retainCommandQueue,
  retainContext,
  retainDevice,
  retainEvent,
  retainKernel,
  retainMemObject,
  retainProgram,
  retainSampler,
  sBGRA,
  sRGB,
  sRGBA,
  sRGBx,
  scope,
  setCacheLimits,
  setContextDestructorCallback,
  setDefaultDeviceCommandQueue,
  setEventCallback,
  setKernelArg,
  setKernelArgSVMPointer,
  setKernelExecInfo,
  setMemObjectDestructorCallback,
  setMemoryLimits,
  setProgramReleaseCallback,
  setProgramSpecializationConstant,
  setUserEventStatus,
  struct,
  unloadCompiler,
  unloadPlatformCompiler,
  waitForEvents,
  waitForEventsAsync,
};
export type {
  BuildCallback,
  BuildDevices,
  CacheLimits,
  CommandQueueInfo,
  CompileOptions,
  CompiledProgram,
  Context,
  ContextCallback,
  ContextInfo,
  ContextProperties,
  Coordinates,
  CountedKind,
  DestructorCallback,
  Device,
  DeviceArray,
  DeviceChoice,
  DeviceInfo,
  Event,
  EventIf,
  EventInfo,
  EventProfilingInfo,
  ExternalCache,
  FieldType,
  FileUrl,
  Flag,
  Gpu,
  Handle,
  HostData,
  ImageDescription,
  ImageFormat,
  ImageInfo,
  ImageMapping,
  Kernel,
  KernelArgInfo,
  KernelArgument,
  KernelFunction,
  KernelInfo,
  KernelSignatures,
  KernelSubGroupInfo,
  KernelWorkGroupInfo,
  Kind,
  LaunchRange,
  LiveObject,
  Mapping,
  Mem,
  MemObjectInfo,
  MemoryAmount,
  MemoryInfo,
  MemoryLimit,
  MemoryLimits,
  NameVersion,
  OpenOptions,
  PinnedArray,
  PipeInfo,
  Platform,
  PlatformInfo,
  Program,
  ProgramBuildInfo,
  ProgramInfo,
  Queue,
  ReferenceCount,
  Sampler,
  SamplerInfo,
  Settings,
  Sizes,
  Struct,
  StructFields,
  StructInput,
  StructValue,
  Svm,
  SvmPointer,
  TypedArray,
  TypedArrayClass,
  TypedProgram,
  WaitList,
};
