// A loader layer that changes what a device can do.
//
//   LAYER_IMITATE=apple|amd|intel|minimum  the device is a GPU with that one's limits, and refuses at the step where that one does
//   LAYER_LOCAL_BYTES=n, LAYER_GROUP=n     the device has these limits, whatever it imitates
//   LAYER_PRELUDE=text                     the device reports tensor cores, and every source begins with this text
//   LAYER_CAPABILITY=n                     with a prelude, its compute capability, which is otherwise 9
//
// The platform keeps its name, so that the library still works round the faults of the driver that runs the kernels.

#define _GNU_SOURCE
#include "small-layer.h"
#include "no-doubles.h"
#include <stdbool.h>
#include <stdio.h>

#define COMPUTE_CAPABILITY_MAJOR 0x4000

enum step { AT_LAUNCH, AT_KERNEL, AT_BUILD };

/** A limit of 0 is the real device's. */
typedef struct {
  const char *name;
  cl_uint units, align_bits;
  size_t group, multiple, argument_bytes, items_per_axis;
  cl_ulong local_bytes;
  /** When a kernel that declares too much local memory is refused, and with what. */
  enum step local_step;
  cl_int local_status;
  bool lacks_doubles, flushes_subnormals, rounds_division, shares_host_memory;
} Gpu;

// Only Intel's is known to refuse too many bytes of arguments in the build. The others are held to their reports there too.
static const Gpu GPUS[] = {
    // An M1 under macOS 13, by the output of clinfo in PyNUFFT's guide to installing. The refusal is in hashcat/hashcat#4210.
    {"apple", .units = 8, .align_bits = 32768, .group = 256, .multiple = 32, .argument_bytes = 4096, .local_bytes = 32768,
     .local_step = AT_KERNEL, .local_status = CL_INVALID_KERNEL, .lacks_doubles = true, .flushes_subnormals = true,
     .rounds_division = true, .shares_host_memory = true},
    // A card of the gfx9 family, by rocdevice.cpp, rocsettings.cpp and cl_execute.cpp in ROCm/clr. The limit on local
    // memory and its refusal are those of Clang's back end. Cards differ in their compute units.
    {"amd", .units = 64, .align_bits = 2048, .group = 256, .multiple = 64, .argument_bytes = 1024, .items_per_axis = 0xffffffff,
     .local_bytes = 65536, .local_step = AT_BUILD, .local_status = CL_BUILD_PROGRAM_FAILURE, .rounds_division = true},
    // Tiger Lake, by what Intel's runtime 22.43 answers and refuses in the matrix's target `intel-gpu`.
    {"intel", .units = 96, .align_bits = 1024, .group = 512, .multiple = 64, .argument_bytes = 2048, .local_bytes = 65536,
     .local_step = AT_BUILD, .local_status = CL_OUT_OF_RESOURCES, .lacks_doubles = true, .shares_host_memory = true},
    // The least that the full profile of OpenCL 1.2 allows, by the table of clGetDeviceInfo, with a 32-bit size_t for a launch.
    {"minimum", .units = 1, .align_bits = 1024, .group = 1, .multiple = 1, .argument_bytes = 1024, .items_per_axis = 0xffffffff,
     .local_bytes = 32768, .local_status = CL_OUT_OF_RESOURCES, .lacks_doubles = true, .flushes_subnormals = true},
};

static Gpu gpu = {.local_status = CL_OUT_OF_RESOURCES};

// A build is refused by repeating it with one of these macros, so that the program's status and log are the driver's own.
static const char REFUSALS[] = "#ifdef LAYER_REFUSES_LOCAL\n#error local memory exceeds limit\n#endif\n"
                               "#ifdef LAYER_REFUSES_ARGUMENTS\n#error Total size of kernel arguments exceeds limit\n#endif\n";

static cl_int imitated_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
  char text[64];
  switch (name) {
  case CL_DEVICE_NAME: return answer(text, sprintf(text, "Imitated %s GPU", gpu.name) + 1, room, value, size);
  case CL_DEVICE_TYPE: ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
  case CL_DEVICE_MAX_COMPUTE_UNITS: ANSWER(cl_uint, gpu.units);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: ANSWER(cl_uint, gpu.align_bits);
  case CL_DEVICE_MAX_PARAMETER_SIZE: ANSWER(size_t, gpu.argument_bytes);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: ANSWER(size_t, gpu.multiple);
  case CL_DEVICE_LOCAL_MEM_TYPE: ANSWER(cl_device_local_mem_type, CL_LOCAL);
  case CL_DEVICE_HOST_UNIFIED_MEMORY: ANSWER(cl_bool, gpu.shares_host_memory);
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: ANSWER(cl_uint, 1);
  case CL_DEVICE_SINGLE_FP_CONFIG:
    ANSWER(cl_device_fp_config, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA | (gpu.flushes_subnormals ? 0 : CL_FP_DENORM) |
                                    (gpu.rounds_division ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0));
  }
  cl_int status = driver->clGetDeviceInfo(device, name, room, value, size);
  if (!status && value && gpu.lacks_doubles) hide_doubles(name, value, room);
  return status;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
  static const char extensions[] = "cl_khr_fp64 cl_nv_device_attribute_query";
  if (name == CL_DEVICE_LOCAL_MEM_SIZE && gpu.local_bytes) ANSWER(cl_ulong, gpu.local_bytes);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && gpu.group) ANSWER(size_t, gpu.group);
  if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && gpu.group) ANSWER(size_t, gpu.group, gpu.group, gpu.group);
  if (name == COMPUTE_CAPABILITY_MAJOR && getenv("LAYER_PRELUDE")) ANSWER(cl_uint, atoi(getenv("LAYER_CAPABILITY") ?: "9"));
  if (name == CL_DEVICE_EXTENSIONS && getenv("LAYER_PRELUDE")) return answer(extensions, sizeof extensions, room, value, size);
  return (gpu.name ? imitated_info : driver->clGetDeviceInfo)(device, name, room, value, size);
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count) {
  if (!(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT))) return CL_DEVICE_NOT_FOUND;
  return driver->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
}

static cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t room, void *value,
                         size_t *size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE && gpu.group) ANSWER(size_t, gpu.group);
  if (name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE && gpu.multiple) ANSWER(size_t, gpu.multiple);
  return driver->clGetKernelWorkGroupInfo(kernel, device, name, room, value, size);
}

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const cl_buffer_region *region,
                         cl_int *status) {
  if (!region || region->origin % (gpu.align_bits / 8) == 0) return driver->clCreateSubBuffer(parent, flags, type, region, status);
  if (status) *status = CL_MISALIGNED_SUB_BUFFER_OFFSET;
  return NULL;
}

// The library passes a source as one terminated string, and `layer.c` may have put another before it.
static cl_program from_source(cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *status) {
  const char *parts[] = {REFUSALS, gpu.lacks_doubles ? WITHOUT_DOUBLES : "", getenv("LAYER_PRELUDE") ?: "", "\n#line 1\n",
                         texts[0], texts[count - 1]};
  return driver->clCreateProgramWithSource(context, count > 1 ? 6 : 5, parts, NULL, status);
}

static bool exceeds_local_memory(cl_kernel kernel) {
  cl_ulong bytes = 0;
  driver->clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  return gpu.local_bytes && bytes > gpu.local_bytes;
}

/** The size of a pointer, a scalar or a vector, and 0 for any other type. */
static size_t size_of(const char *type) {
  static const struct { const char *name; size_t bytes; } SCALARS[] = {
      {"char", 1}, {"short", 2}, {"half", 2}, {"int", 4}, {"float", 4}, {"long", 8}, {"double", 8}};
  if (strchr(type, '*') || !strncmp(type, "image", 5) || !strcmp(type, "sampler_t")) return 8;
  type += *type == 'u';
  for (size_t at = 0; at < sizeof SCALARS / sizeof *SCALARS; at++) {
    const size_t letters = strlen(SCALARS[at].name);
    if (strncmp(type, SCALARS[at].name, letters)) continue;
    char *rest;
    const long lanes = strtol(type + letters, &rest, 10) ?: 1;
    if (!*rest) return SCALARS[at].bytes * (lanes == 3 ? 4 : lanes);
  }
  return 0;
}

/** Whether the program's source still compiles with `ending` after it. */
static bool compiles_with(cl_program program, const char *options, const char *ending) {
  cl_context context;
  size_t bytes;
  driver->clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &bytes);
  char *source = calloc(bytes + 1, 1);
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, bytes, source, NULL);
  cl_program longer = driver->clCreateProgramWithSource(context, 2, (const char *[]){source, ending}, NULL, NULL);
  const cl_int status = driver->clCompileProgram(longer, 0, NULL, options, 0, NULL, NULL, NULL, NULL);
  driver->clReleaseProgram(longer);
  free(source);
  return status == CL_SUCCESS;
}

/** Each argument lies at a multiple of its alignment. Where a type is the source's own, an assertion goes to `questions`. */
static bool exceeds_argument_bytes(cl_kernel kernel, FILE *questions) {
  cl_uint count = 0;
  driver->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  char *members;
  size_t length, total = 0;
  bool is_known = true;
  FILE *list = open_memstream(&members, &length);
  for (cl_uint at = 0; at < count; at++) {
    char type[256] = "int";
    driver->clGetKernelArgInfo(kernel, at, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    const size_t bytes = size_of(type);
    fprintf(list, "%s layer_%u; ", bytes == 8 ? "long" : type, at);
    if (bytes) total = (total + bytes - 1) / bytes * bytes + bytes;
    else is_known = false;
  }
  fclose(list);
  if (!is_known)
    fprintf(questions, "\n_Static_assert(__builtin_offsetof(struct { %s char end; }, end) <= %zu, \"\");", members, gpu.argument_bytes);
  free(members);
  return total > gpu.argument_bytes;
}

/** What a program that the driver has built exceeds. */
typedef struct { bool local_memory, argument_bytes; } Excess;

static Excess excess_of(cl_program program, const char *options) {
  Excess excess = {false, false};
  cl_uint count = 0;
  if (driver->clCreateKernelsInProgram(program, 0, NULL, &count) || count == 0) return excess;
  cl_kernel kernels[count];
  if (driver->clCreateKernelsInProgram(program, count, kernels, NULL)) return excess;
  char *assertions;
  size_t length;
  FILE *questions = open_memstream(&assertions, &length);
  for (cl_uint at = 0; at < count; at++) {
    excess.local_memory |= exceeds_local_memory(kernels[at]);
    excess.argument_bytes |= exceeds_argument_bytes(kernels[at], questions);
    driver->clReleaseKernel(kernels[at]);
  }
  fclose(questions);
  if (length > 0) excess.argument_bytes |= !compiles_with(program, options, assertions);
  free(assertions);
  return excess;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *given,
                    void (*notify)(cl_program, void *), void *data) {
  char options[strlen(given ?: "") + 128];
  char *end = options + sprintf(options, "%s -cl-kernel-arg-info%s%s", given ?: "", gpu.flushes_subnormals ? " -cl-denorms-are-zero" : "",
                                gpu.lacks_doubles ? " -cl-single-precision-constant" : "");
  cl_int status = driver->clBuildProgram(program, count, devices, options, NULL, NULL);
  const Excess excess = status ? (Excess){false, false} : excess_of(program, options);
  if (excess.argument_bytes || (excess.local_memory && gpu.local_step == AT_BUILD)) {
    strcpy(end, excess.argument_bytes ? " -DLAYER_REFUSES_ARGUMENTS" : " -DLAYER_REFUSES_LOCAL");
    driver->clBuildProgram(program, count, devices, options, NULL, NULL);
    status = excess.argument_bytes ? CL_BUILD_PROGRAM_FAILURE : gpu.local_status;
  }
  if (notify) notify(program, data);
  return status;
}

static cl_kernel one_kernel(cl_program program, const char *name, cl_int *status) {
  cl_kernel kernel = driver->clCreateKernel(program, name, status);
  if (!kernel || !exceeds_local_memory(kernel)) return kernel;
  driver->clReleaseKernel(kernel);
  if (status) *status = gpu.local_status;
  return NULL;
}

static cl_int all_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count) {
  cl_uint made = 0;
  const cl_int status = driver->clCreateKernelsInProgram(program, room, kernels, &made);
  if (count) *count = made;
  if (status || !kernels) return status;
  bool exceeds = false;
  for (cl_uint at = 0; at < made; at++) exceeds |= exceeds_local_memory(kernels[at]);
  for (cl_uint at = 0; exceeds && at < made; at++) driver->clReleaseKernel(kernels[at]);
  return exceeds ? gpu.local_status : CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint count, const cl_event *events, cl_event *event) {
  size_t group = 1;
  for (cl_uint axis = 0; axis < axes; axis++) {
    if (gpu.items_per_axis && global && global[axis] > gpu.items_per_axis) return CL_INVALID_GLOBAL_WORK_SIZE;
    if (local) group *= local[axis];
  }
  if (gpu.group && group > gpu.group) return CL_INVALID_WORK_GROUP_SIZE;
  if (exceeds_local_memory(kernel)) return CL_OUT_OF_RESOURCES;
  return driver->clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, count, events, event);
}

static void imitate(const char *name) {
  for (size_t at = 0; at < sizeof GPUS / sizeof *GPUS; at++)
    if (!strcmp(name, GPUS[at].name)) gpu = GPUS[at];
  if (!gpu.name) {
    fprintf(stderr, "LAYER_IMITATE names no GPU: %s\n", name);
    _Exit(2);
  }
  layer.clGetDeviceIDs = (void *)device_ids;
  layer.clCreateSubBuffer = (void *)sub_buffer;
  layer.clBuildProgram = (void *)build;
  if (gpu.local_step != AT_KERNEL) return;
  layer.clCreateKernel = (void *)one_kernel;
  layer.clCreateKernelsInProgram = (void *)all_kernels;
}

static void replace_calls(void) {
  const char *name = getenv("LAYER_IMITATE");
  if (name && *name) imitate(name);
  if (getenv("LAYER_LOCAL_BYTES")) gpu.local_bytes = atol(getenv("LAYER_LOCAL_BYTES"));
  if (getenv("LAYER_GROUP")) gpu.group = atol(getenv("LAYER_GROUP"));
  layer.clGetDeviceInfo = (void *)device_info;
  layer.clGetKernelWorkGroupInfo = (void *)group_info;
  layer.clEnqueueNDRangeKernel = (void *)launch;
  layer.clCreateProgramWithSource = (void *)from_source;
}
