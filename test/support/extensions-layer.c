// A loader layer that gives the answers of extensions which the test drivers lack.
//
// Only the platform named by LAYER_PLATFORM has devices: its first, and a twin with another UUID. Three image formats
// are listed, and made as ordinary formats whose pixels have the same size.

#include "small-layer.h"

static cl_device_id original, twin;

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count) {
  static void *dispatch;
  char name[256] = "";
  driver->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  if (strcmp(name, getenv("LAYER_PLATFORM") ?: "")) return CL_DEVICE_NOT_FOUND;
  cl_int status = driver->clGetDeviceIDs(platform, type, 1, &original, NULL);
  if (status != CL_SUCCESS) return status;
  dispatch = *(void **)original;
  twin = (cl_device_id)&dispatch;
  if (ids && room > 0) ids[0] = original;
  if (ids && room > 1) ids[1] = twin;
  if (count) *count = 2;
  return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
  switch (name) {
    case 0x106A: ANSWER(cl_uchar, 0xAB, 0xCD, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, device == twin);
    case 0x106C: ANSWER(cl_bool, CL_TRUE);
    case 0x106D: ANSWER(cl_uchar, 1, 2, 3, 4, 5, 6, 7, 8);
    case 0x410F: ANSWER(cl_uint, 1, 0x65, 3, 4);
    case 0x4003: ANSWER(cl_uint, 32);
    case 0x4004: ANSWER(cl_bool, CL_TRUE);
    case 0x4036: ANSWER(cl_ulong, (1ull << 60) + 1);
    case 0x4037: ANSWER(cl_uchar, 1, [21] = 0xC1, 2, 3);
    case 0x4038: ANSWER(char, 'c', 'a', 'r', 'd', 0);
    case 0x4039: ANSWER(size_t, 2048, 1024);
    case 0x7777: ANSWER(cl_uchar, 9, 8, 7);
    default: return driver->clGetDeviceInfo(device == twin ? original : device, name, room, value, size);
  }
}

static const cl_image_format LISTED[] = {{CL_RGBA, 0x7001}, {0x410E, CL_UNORM_INT8}, {0x10BE, CL_FLOAT}};
static const cl_image_format MADE_AS[] = {{CL_RGBA, CL_UNSIGNED_INT16}, {CL_RGBA, CL_UNORM_INT8}, {CL_RGBA, CL_UNSIGNED_INT16}};

static cl_int formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                      cl_image_format *list, cl_uint *count) {
  if (list) memcpy(list, LISTED, (room < 3 ? room : 3) * sizeof *list);
  if (count) *count = 3;
  return CL_SUCCESS;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *description, void *host, cl_int *status) {
  for (int i = 0; i < 3; i++)
    if (!memcmp(format, &LISTED[i], sizeof *format)) format = &MADE_AS[i];
  return driver->clCreateImage(context, flags, format, description, host, status);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status) {
  return driver->clCreateContext(properties, count, count == 1 && *devices == twin ? &original : devices, notify, data, status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *status) {
  return driver->clCreateCommandQueue(context, device == twin ? original : device, properties, status);
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device, const cl_queue_properties *properties,
                                          cl_int *status) {
  return driver->clCreateCommandQueueWithProperties(context, device == twin ? original : device, properties, status);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
  return driver->clBuildProgram(program, count, count == 1 && *devices == twin ? &original : devices, options, notify, data);
}

static cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room, void *value,
                         size_t *size) {
  return driver->clGetProgramBuildInfo(program, device == twin ? original : device, name, room, value, size);
}

static cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t room, void *value,
                         size_t *size) {
  return driver->clGetKernelWorkGroupInfo(kernel, device == twin ? original : device, name, room, value, size);
}

static void replace_calls(void) {
  layer.clGetDeviceIDs = (void *)device_ids;
  layer.clGetDeviceInfo = (void *)device_info;
  layer.clGetSupportedImageFormats = (void *)formats;
  layer.clCreateImage = (void *)create_image;
  layer.clCreateContext = (void *)create_context;
  layer.clCreateCommandQueue = (void *)create_queue;
  layer.clCreateCommandQueueWithProperties = (void *)create_queue_with;
  layer.clBuildProgram = (void *)build;
  layer.clGetProgramBuildInfo = (void *)build_info;
  layer.clGetKernelWorkGroupInfo = (void *)group_info;
}
