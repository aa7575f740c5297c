// How the layers take doubles away from a device.

#include <CL/cl.h>
#include <string.h>

/** Put before a source, this leaves it neither the macros nor the types. */
#define WITHOUT_DOUBLES                                                                    \
  "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n#define double no_doubles\n"                \
  "#define double2 no_doubles\n#define double3 no_doubles\n#define double4 no_doubles\n"   \
  "#define double8 no_doubles\n#define double16 no_doubles\n#line 1\n"

/** Changes the driver's answer to clGetDeviceInfo. */
static void hide_doubles(cl_uint name, void *value, size_t size) {
  char *extension = name == CL_DEVICE_EXTENSIONS ? strstr(value, "cl_khr_fp64") : NULL;
  if (extension) memset(extension, ' ', strlen("cl_khr_fp64"));
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG || name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE ||
      name == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)
    memset(value, 0, size);
}
