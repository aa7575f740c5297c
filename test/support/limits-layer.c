// A loader layer that changes what a device can do.
//
//   LAYER_LOCAL_BYTES=n, LAYER_GROUP=n   the device reports these limits, and a launch that passes one fails
//   LAYER_PRELUDE=text                   the device reports tensor cores, and every source begins with this text

#include "small-layer.h"

#define COMPUTE_CAPABILITY_MAJOR 0x4000

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
  static const char extensions[] = "cl_khr_fp64 cl_nv_device_attribute_query";
  if (name == CL_DEVICE_LOCAL_MEM_SIZE && getenv("LAYER_LOCAL_BYTES")) ANSWER(cl_ulong, atol(getenv("LAYER_LOCAL_BYTES")));
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && getenv("LAYER_GROUP")) ANSWER(size_t, atol(getenv("LAYER_GROUP")));
  if (name == COMPUTE_CAPABILITY_MAJOR && getenv("LAYER_PRELUDE")) ANSWER(cl_uint, 9);
  if (name == CL_DEVICE_EXTENSIONS && getenv("LAYER_PRELUDE")) return answer(extensions, sizeof extensions, room, value, size);
  return driver->clGetDeviceInfo(device, name, room, value, size);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint count, const cl_event *events, cl_event *event) {
  cl_ulong bytes = 0;
  driver->clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  if (getenv("LAYER_LOCAL_BYTES") && bytes > (cl_ulong)atol(getenv("LAYER_LOCAL_BYTES"))) return CL_OUT_OF_RESOURCES;
  if (getenv("LAYER_GROUP") && local && *local > (size_t)atol(getenv("LAYER_GROUP"))) return CL_INVALID_WORK_GROUP_SIZE;
  return driver->clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, count, events, event);
}

// The library passes a source as one terminated string.
static cl_program from_source(cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *status) {
  const char *parts[] = {getenv("LAYER_PRELUDE") ?: "", "\n", *texts};
  return driver->clCreateProgramWithSource(context, 3, parts, NULL, status);
}

static void replace_calls(void) {
  layer.clGetDeviceInfo = (void *)device_info;
  layer.clEnqueueNDRangeKernel = (void *)launch;
  layer.clCreateProgramWithSource = (void *)from_source;
}
