// What the small loader layers share. Each defines `replace_calls`, which fills in the calls of `layer` that it changes.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;
static void replace_calls(void);

static cl_int answer(const void *data, size_t bytes, size_t room, void *value, size_t *size) {
  if (value && room < bytes) return CL_INVALID_VALUE;
  if (value) memcpy(value, data, bytes);
  if (size) *size = bytes;
  return CL_SUCCESS;
}

#define ANSWER(type, ...) return answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, value, size)

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  ANSWER(cl_layer_api_version, CL_LAYER_API_VERSION_100);
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *next, cl_uint *count, const cl_icd_dispatch **table) {
  if (entries < sizeof layer / sizeof(void *)) return CL_INVALID_VALUE;
  driver = next;
  replace_calls();
  *count = sizeof layer / sizeof(void *);
  *table = &layer;
  return CL_SUCCESS;
}
