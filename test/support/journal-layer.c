// A loader layer that notes what is built and launched.
//
//   LAYER_JOURNAL=folder  gets each source as `N.cl`. Its file `journal` gets the lines "build N options" and
//                         "launch kernel spilled-bytes". Only Intel's runtime for GPUs gives a spill. It counts private
//                         arrays that are not in registers too, and rounds up to a power of two
//   LAYER_DRY=1           a launch runs nothing, so that its size costs nothing
//   LAYER_SKIP=text       neither does the launch of a kernel whose name has this text

#include "small-layer.h"
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

#define KERNEL_SPILL_MEM_SIZE_INTEL 0x4109

static const char *folder;
static FILE *journal;

static FILE *open_in_folder(const char *name, const char *mode) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return fopen(path, mode);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options, void *notify, void *data) {
  static atomic_int builds;
  const int number = builds++;
  size_t bytes = 0;
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &bytes);
  char name[32], *source = calloc(bytes + 1, 1);
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, bytes, source, NULL);
  sprintf(name, "%d.cl", number);
  FILE *file = open_in_folder(name, "w");
  fputs(source, file);
  fclose(file);
  free(source);
  fprintf(journal, "build %d %s\n", number, options ?: "");
  return driver->clBuildProgram(program, count, devices, options, notify, data);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint count, const cl_event *events, cl_event *event) {
  char name[256] = "";
  cl_ulong spilled = 0;
  driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  driver->clGetKernelWorkGroupInfo(kernel, NULL, KERNEL_SPILL_MEM_SIZE_INTEL, sizeof spilled, &spilled, NULL);
  if (journal) fprintf(journal, "launch %s %lu\n", name, (unsigned long)spilled);
  if (getenv("LAYER_DRY") || (getenv("LAYER_SKIP") && strstr(name, getenv("LAYER_SKIP"))))
    return driver->clEnqueueMarkerWithWaitList(queue, count, events, event);
  return driver->clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, count, events, event);
}

static void replace_calls(void) {
  layer.clEnqueueNDRangeKernel = (void *)launch;
  if (!(folder = getenv("LAYER_JOURNAL"))) return;
  journal = open_in_folder("journal", "a");
  setlinebuf(journal);
  layer.clBuildProgram = (void *)build;
}
