// An OpenCL loader layer for the tests. It records what reaches the driver, and can make calls fail.
//
//   LAYER_LOG=file          gets a line for each create, retain, release and destroy: "verb kind address bytes"
//   LAYER_CALLS=1           adds "call name" for every call
//   LAYER_FAIL="name skip times status"
//                           after `skip` calls of `name` (or of any, for *), fails `times` of them; read at each call
//   LAYER_CAPACITY=bytes    fails a buffer that would take the total past this
//   LAYER_LAZY=1            fails fills and launches instead, while the total is past it, as NVIDIA does
//   LAYER_LATE_FREE_MS=n    the last buffer that was destroyed stays in that total for this long
//   LAYER_CARD=bytes        the device has this much memory of its own; adds "busy release" for each release of a buffer
//                           while a launch is held
//   LAYER_DEVICE_BYTES=n    the device reports this size, and otherwise stays as it is
//   LAYER_HOLD=name         while this is set, builds (clBuildProgram) or launches (clEnqueueNDRangeKernel) do not end.
//                           With "no more launches", those that are held stay so, and later ones are not
//   LAYER_BUILD_MS=n        each build takes this much longer
//   LAYER_FULL=1            adds "busy wait" for each blocking write or map while a launch is held, which a CPU device
//                           whose cores are full would hold up on any queue
//   LAYER_LATE_MARKERS=1    while this is set, a marker that is complete reports that it is queued, as on NVIDIA beside a kernel.
//                           With "reads", a read does so instead
//   LAYER_PLATFORM_NAME=text, LAYER_PLATFORM_VERSION=text
//                           the platform reports these
//   LAYER_FRAGILE_QUEUES=1  once a user event has been failed, finishes and blocking reads return its status, as Rusticl's do
//   LAYER_HASTY_FINISH=1    a finish returns at once if no marker has come since the last flush, as Rusticl's does without any command
//   LAYER_TYPES=none        parameters have no information, and an image's is read through its pointer, as on Rusticl
//   LAYER_TYPES=opaque      pointers are `__opaque_ptr;8` with an access qualifier, as in a bare binary on Intel's GPUs
//   LAYER_TAKES_SIGNALS=name
//                           this call (clBuildProgram) replaces the handler of SIGTERM, once let go
//   LAYER_APPLE=1           the device is one of Apple's own GPUs, by its names and its faults: a fill without an event does
//                           nothing, times are in ticks of 24 MHz, and although doubles are declared, a program with the
//                           word `double` (or `double2` and so on) outside a pragma builds and then gives no kernel
//   LAYER_NO_DOUBLES=1      the device declares no doubles, and its compiler has neither their macros nor their types
//   LAYER_STRICT=1          memory is no more consistent than OpenCL promises. A read that does not block reaches the host
//                           only at a wait that covers it. Adds "race mem" if a queue reads, writes, copies or fills a buffer that
//                           another has written, and neither a wait nor a barrier lies between, and "write queue" for each
//                           write. Queues must be in order

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "no-doubles.h"

// Every parameter of OpenCL is an integer or a pointer, so on 64-bit Linux one signature can stand for them all.
typedef intptr_t word;
#define PARAMETERS word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, \
                   word a10, word a11, word a12, word a13
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13
typedef word (*function)(PARAMETERS);

static cl_icd_dispatch layer;
static const cl_icd_dispatch *driver;
static int log_file = -1, log_calls, lazy, is_apple, has_no_doubles;
static long capacity, late_free_ms;
static atomic_long allocated, last_freed, last_freed_at;

static long now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static long total(void) { return allocated + (now_ms() - last_freed_at < late_free_ms ? last_freed : 0); }

static void note(const char *verb, const char *kind, word address, long bytes) {
  if (log_file >= 0) dprintf(log_file, "%s %s %lx %ld\n", verb, kind, (long)address, bytes);
}

static int injected(const char *name) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static char plan[128], target[128];
  static int skip, times, status;
  if (log_calls) note("call", name, 0, 0);
  const char *wanted = getenv("LAYER_FAIL") ?: "";
  pthread_mutex_lock(&lock);
  if (strcmp(wanted, plan) != 0) {
    snprintf(plan, sizeof plan, "%s", wanted);
    if (sscanf(plan, "%127s %d %d %d", target, &skip, &times, &status) != 4) times = 0;
  }
  int fails = times > 0 && (strcmp(target, name) == 0 || strcmp(target, "*") == 0) && skip-- <= 0;
  times -= fails;
  pthread_mutex_unlock(&lock);
  if (fails) note("fail", name, 0, 0);
  if (fails) return status;
  int uses_memory = strcmp(name, "clEnqueueFillBuffer") == 0 || strcmp(name, "clEnqueueNDRangeKernel") == 0;
  return lazy && uses_memory && total() > capacity ? CL_MEM_OBJECT_ALLOCATION_FAILURE : 0;
}

static void CL_CALLBACK destroyed(cl_mem buffer, void *bytes) {
  allocated -= (long)bytes;
  last_freed = (long)bytes;
  last_freed_at = now_ms();
  note("destroy", "mem", (word)buffer, (long)bytes);
}

// Forwards a call that returns an object, and reports its status through `status`.
static word create(const char *name, function call, const char *kind, cl_int *status, long bytes, PARAMETERS) {
  int failure = injected(name);
  if (!failure && capacity && !lazy && bytes && total() + bytes > capacity) failure = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (failure && status) *status = failure;
  word object = failure ? 0 : call(ARGUMENTS);
  // What PoCL returns beside CL_DEVICE_NOT_FOUND is no context, and must not be released.
  if (object && !(status && *status == CL_DEVICE_NOT_FOUND)) note("create", kind, object, bytes);
  if (object && bytes && strcmp(kind, "mem") == 0) {
    allocated += bytes;
    driver->clSetMemObjectDestructorCallback((cl_mem)object, destroyed, (void *)bytes);
  }
  return object;
}

static void note_event(word place) {
  if (place) note("create", "event", *(word *)place, 0);
}

#define REAL(name) ((function)driver->name)
#define PLAIN(name) \
  static word on_##name(PARAMETERS) { return injected(#name) ?: REAL(name)(ARGUMENTS); }
#define CREATE(name, kind, status, bytes) \
  static word on_##name(PARAMETERS) { return create(#name, REAL(name), kind, (cl_int *)status, bytes, ARGUMENTS); }
#define CREATE_MANY(name, kind, count, items) \
  static word on_##name(PARAMETERS) { \
    cl_int status = injected(#name) ?: REAL(name)(ARGUMENTS); \
    for (cl_uint i = 0; !status && items && i < (cl_uint)count; i++) note("create", kind, ((word *)items)[i], 0); \
    return status; \
  }
#define ENQUEUE(name, event) \
  static word on_##name(PARAMETERS) { \
    cl_int status = injected(#name) ?: REAL(name)(ARGUMENTS); \
    if (!status) note_event(event); \
    return status; \
  }
#define MAP(name, event, status) \
  static word on_##name(PARAMETERS) { \
    word pointer = create(#name, REAL(name), "mapping", (cl_int *)status, 0, ARGUMENTS); \
    if (pointer) note_event(event); \
    return pointer; \
  }
// A release is noted first, because another thread may get the same address as soon as it is made.
#define COUNTED(name, kind) \
  static word on_clRetain##name(PARAMETERS) { \
    cl_int status = injected("clRetain" #name) ?: REAL(clRetain##name)(ARGUMENTS); \
    if (!status) note("retain", kind, a0, 0); \
    return status; \
  } \
  static word on_clRelease##name(PARAMETERS) { \
    note("release", kind, a0, 0); \
    return REAL(clRelease##name)(ARGUMENTS); \
  }

#define FUNCTIONS \
  COUNTED(Device, "device") COUNTED(Context, "context") COUNTED(CommandQueue, "queue") COUNTED(MemObject, "mem") \
  COUNTED(Sampler, "sampler") COUNTED(Program, "program") COUNTED(Kernel, "kernel") COUNTED(Event, "event") \
  CREATE(clCreateContext, "context", a5, 0) CREATE(clCreateContextFromType, "context", a4, 0) \
  CREATE(clCreateCommandQueue, "queue", a3, 0) CREATE(clCreateCommandQueueWithProperties, "queue", a3, 0) \
  CREATE(clCreateBuffer, "mem", a4, a2) CREATE(clCreateBufferWithProperties, "mem", a5, a3) \
  CREATE(clCreateSubBuffer, "mem", a4, 0) CREATE(clCreateImage, "mem", a5, 0) CREATE(clCreatePipe, "mem", a5, 0) \
  CREATE(clCreateImageWithProperties, "mem", a6, 0) CREATE(clSVMAlloc, "svm", 0, a2) \
  CREATE(clCreateSampler, "sampler", a4, 0) CREATE(clCreateSamplerWithProperties, "sampler", a2, 0) \
  CREATE(clCreateProgramWithSource, "program", a4, 0) CREATE(clCreateProgramWithBinary, "program", a6, 0) \
  CREATE(clCreateProgramWithBuiltInKernels, "program", a4, 0) CREATE(clCreateProgramWithIL, "program", a3, 0) \
  CREATE(clLinkProgram, "program", a8, 0) CREATE(clCreateKernel, "kernel", a2, 0) \
  CREATE(clCloneKernel, "kernel", a1, 0) CREATE(clCreateUserEvent, "event", a1, 0) \
  CREATE_MANY(clCreateSubDevices, "device", a2, a3) CREATE_MANY(clCreateKernelsInProgram, "kernel", a1, a2) \
  MAP(clEnqueueMapBuffer, a8, a9) MAP(clEnqueueMapImage, a10, a11) \
  ENQUEUE(clEnqueueReadBuffer, a8) ENQUEUE(clEnqueueWriteBuffer, a8) ENQUEUE(clEnqueueReadBufferRect, a13) \
  ENQUEUE(clEnqueueWriteBufferRect, a13) ENQUEUE(clEnqueueFillBuffer, a8) ENQUEUE(clEnqueueCopyBuffer, a8) \
  ENQUEUE(clEnqueueCopyBufferRect, a12) ENQUEUE(clEnqueueReadImage, a10) ENQUEUE(clEnqueueWriteImage, a10) \
  ENQUEUE(clEnqueueFillImage, a7) ENQUEUE(clEnqueueCopyImage, a8) ENQUEUE(clEnqueueCopyImageToBuffer, a8) \
  ENQUEUE(clEnqueueCopyBufferToImage, a8) ENQUEUE(clEnqueueMigrateMemObjects, a6) \
  ENQUEUE(clEnqueueNDRangeKernel, a8) ENQUEUE(clEnqueueTask, a4) ENQUEUE(clEnqueueMarkerWithWaitList, a3) \
  ENQUEUE(clEnqueueBarrierWithWaitList, a3) ENQUEUE(clEnqueueSVMMemcpy, a7) ENQUEUE(clEnqueueSVMMemFill, a7) \
  ENQUEUE(clEnqueueSVMMap, a7) ENQUEUE(clEnqueueSVMUnmap, a4) ENQUEUE(clEnqueueSVMMigrateMem, a7) \
  PLAIN(clGetPlatformInfo) PLAIN(clGetDeviceIDs) PLAIN(clGetDeviceInfo) PLAIN(clGetContextInfo) \
  PLAIN(clGetCommandQueueInfo) PLAIN(clGetMemObjectInfo) PLAIN(clGetImageInfo) PLAIN(clGetProgramInfo) \
  PLAIN(clGetProgramBuildInfo) PLAIN(clGetKernelInfo) PLAIN(clGetKernelArgInfo) PLAIN(clGetEventInfo) \
  PLAIN(clBuildProgram) PLAIN(clCompileProgram) PLAIN(clSetKernelArg) PLAIN(clSetKernelArgSVMPointer) \
  PLAIN(clSetMemObjectDestructorCallback) PLAIN(clSetEventCallback) PLAIN(clSetUserEventStatus) \
  PLAIN(clWaitForEvents) PLAIN(clFlush) PLAIN(clFinish) PLAIN(clUnloadPlatformCompiler)

FUNCTIONS

static word on_clEnqueueUnmapMemObject(PARAMETERS) {
  cl_int status = injected("clEnqueueUnmapMemObject") ?: REAL(clEnqueueUnmapMemObject)(ARGUMENTS);
  // NVIDIA counts the mappings of lent memory at one address as one, and refuses to unmap the others.
  cl_mem_flags flags = 0;
  if (status == CL_INVALID_VALUE) driver->clGetMemObjectInfo((cl_mem)a1, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  if (!status || flags & CL_MEM_USE_HOST_PTR) note("release", "mapping", a2, 0);
  if (!status) note_event(a5);
  return status;
}

static word on_clSVMFree(PARAMETERS) {
  note("release", "svm", a1, 0);
  return REAL(clSVMFree)(ARGUMENTS);
}

static int is_held(const char *name) { return strcmp(getenv("LAYER_HOLD") ?: "", name) == 0; }

static int is_set_to(const char *variable, const char *value) { return strcmp(getenv(variable) ?: "", value) == 0; }

static void leave_at_once(int signal) { _exit(100 + signal); }

static void start_up(const char *name) {
  while (is_held(name)) usleep(1000);
  if (is_set_to("LAYER_TAKES_SIGNALS", name)) signal(SIGTERM, leave_at_once);
}

static word on_clBuildProgram_when_let_go(PARAMETERS) {
  start_up("clBuildProgram");
  usleep(1000 * atoi(getenv("LAYER_BUILD_MS") ?: "0"));
  return on_clBuildProgram(ARGUMENTS);
}

static word answer(const void *value, size_t size, word room, word into, word size_into) {
  if (into && (size_t)room < size) return CL_INVALID_VALUE;
  if (into) memcpy((void *)into, value, size);
  if (size_into) *(size_t *)size_into = size;
  return CL_SUCCESS;
}

static word on_clGetPlatformInfo_disguised(PARAMETERS) {
  const char *text = (cl_uint)a1 == CL_PLATFORM_NAME      ? getenv("LAYER_PLATFORM_NAME")
                     : (cl_uint)a1 == CL_PLATFORM_VERSION ? getenv("LAYER_PLATFORM_VERSION")
                                                          : NULL;
  if (is_apple && (cl_uint)a1 == CL_PLATFORM_NAME) text = "Apple";
  return text ? answer(text, strlen(text) + 1, a2, a3, a4) : on_clGetPlatformInfo(ARGUMENTS);
}

// The library calls this on NVIDIA and AMD, and the driver behind that name may have no such function.
static word on_clSetCommandQueueProperty_refused(PARAMETERS) {
  note("timing", (cl_bool)a2 ? "on" : "off", a0, 0);
  return CL_INVALID_OPERATION;
}

static int type_has(word kernel, word index, const char *part) {
  char name[256] = "";
  driver->clGetKernelArgInfo((cl_kernel)kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof name, name, NULL);
  return strstr(name, part) != NULL;
}

static word on_clGetKernelArgInfo_disguised(PARAMETERS) {
  static const char type[] = "__opaque_ptr;8";
  static const cl_uint access = CL_KERNEL_ARG_ACCESS_READ_WRITE;
  if (is_set_to("LAYER_TYPES", "none")) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  if (is_set_to("LAYER_TYPES", "opaque") && type_has(a0, a1, "*")) {
    if ((cl_uint)a2 == CL_KERNEL_ARG_TYPE_NAME) return answer(type, sizeof type, a3, a4, a5);
    if ((cl_uint)a2 == CL_KERNEL_ARG_ACCESS_QUALIFIER) return answer(&access, sizeof access, a3, a4, a5);
  }
  return on_clGetKernelArgInfo(ARGUMENTS);
}

static word on_clSetKernelArg_unchecked(PARAMETERS) {
  if (is_set_to("LAYER_TYPES", "none") && type_has(a0, a1, "image") && !*(volatile word *)a3) return CL_INVALID_MEM_OBJECT;
  return on_clSetKernelArg(ARGUMENTS);
}

static word on_clGetEventInfo_late(PARAMETERS) {
  cl_int status = on_clGetEventInfo(ARGUMENTS);
  if (status || !a3 || (cl_uint)a1 != CL_EVENT_COMMAND_EXECUTION_STATUS || !*(getenv("LAYER_LATE_MARKERS") ?: "")) return status;
  cl_command_type type = 0;
  driver->clGetEventInfo((cl_event)a0, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
  if (type == (is_set_to("LAYER_LATE_MARKERS", "reads") ? CL_COMMAND_READ_BUFFER : CL_COMMAND_MARKER)) *(cl_int *)a3 = CL_QUEUED;
  return status;
}

static atomic_int queue_failure;

static word on_clSetUserEventStatus_remembered(PARAMETERS) {
  if ((cl_int)a1 < 0 && getenv("LAYER_FRAGILE_QUEUES")) queue_failure = (cl_int)a1;
  return on_clSetUserEventStatus(ARGUMENTS);
}

static word on_clFinish_fragile(PARAMETERS) {
  cl_int status = on_clFinish(ARGUMENTS);
  return queue_failure ?: status;
}

static atomic_int is_flushed;

static word on_clFlush_hasty(PARAMETERS) { is_flushed = 1; return on_clFlush(ARGUMENTS); }
static word on_clEnqueueMarkerWithWaitList_hasty(PARAMETERS) { is_flushed = 0; return on_clEnqueueMarkerWithWaitList(ARGUMENTS); }
static word on_clFinish_hasty(PARAMETERS) { return is_flushed ? CL_SUCCESS : on_clFinish(ARGUMENTS); }

static word on_clWaitForEvents_fragile(PARAMETERS) {
  cl_int status = on_clWaitForEvents(ARGUMENTS);
  return queue_failure ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

static word on_clEnqueueReadBuffer_fragile(PARAMETERS) {
  return queue_failure && (cl_bool)a2 ? queue_failure : on_clEnqueueReadBuffer(ARGUMENTS);
}

// Under LAYER_STRICT, each queue numbers its commands. A point is the commands of one queue up to a number.
#define MOST 4096
#define MOST_QUEUES 64
typedef struct { word object; int queue; long number; } point;
static pthread_mutex_t strict_lock = PTHREAD_MUTEX_INITIALIZER;
static point queues[MOST_QUEUES], events[MOST], last_writes[MOST];
// How far the host has waited for each queue, and how far each queue comes after each other.
static long waited[MOST_QUEUES], follows[MOST_QUEUES][MOST_QUEUES];
static struct { point at; void *host, *data; size_t size; } late_reads[MOST];

static point *entry_of(point *list, int room, word object) {
  for (int i = 0; i < room; i++)
    if (list[i].object == object || !list[i].object) return list[i].object = object, &list[i];
  abort();
}

static int index_of(word queue) { return entry_of(queues, MOST_QUEUES, queue) - queues; }

static void reach(point at) {
  if (waited[at.queue] >= at.number) return;
  waited[at.queue] = at.number;
  for (int i = 0; i < MOST; i++) {
    if (!late_reads[i].data || late_reads[i].at.queue != at.queue || late_reads[i].at.number > at.number) continue;
    memcpy(late_reads[i].host, late_reads[i].data, late_reads[i].size);
    free(late_reads[i].data);
    late_reads[i].data = NULL;
  }
}

static point issue(word queue, word buffer, int writes, word event) {
  int index = index_of(queue);
  point at = {0, index, ++queues[index].number};
  if (buffer) {
    point *last = entry_of(last_writes, MOST, buffer);
    int is_ordered = last->queue == index || waited[last->queue] >= last->number || follows[index][last->queue] >= last->number;
    if (!is_ordered) note("race", "mem", buffer, 0);
    if (writes) *last = (point){buffer, index, at.number};
  }
  if (event) *entry_of(events, MOST, *(word *)event) = (point){*(word *)event, index, at.number};
  return at;
}

#define STRICT(name, ...) \
  static word on_##name##_strict(PARAMETERS) { \
    cl_int status = on_##name(ARGUMENTS); \
    pthread_mutex_lock(&strict_lock); \
    if (!status) { __VA_ARGS__; } \
    pthread_mutex_unlock(&strict_lock); \
    return status; \
  }
STRICT(clEnqueueCopyBuffer, issue(a0, a1, 0, 0); issue(a0, a2, 1, a8))
STRICT(clEnqueueFillBuffer, issue(a0, a1, 1, a8))
STRICT(clEnqueueMarkerWithWaitList, issue(a0, 0, 0, a3))
STRICT(clEnqueueWriteBuffer, note("write", "queue", a0, 0); point at = issue(a0, a1, 1, a8); if ((cl_bool)a2) reach(at))
STRICT(clFinish, reach((point){0, index_of(a0), queues[index_of(a0)].number}))
STRICT(clWaitForEvents, for (cl_uint i = 0; i < (cl_uint)a0; i++) reach(*entry_of(events, MOST, ((word *)a1)[i])))
STRICT(clEnqueueBarrierWithWaitList, for (cl_uint i = 0; i < (cl_uint)a1; i++) {
  point at = *entry_of(events, MOST, ((word *)a2)[i]);
  if (follows[index_of(a0)][at.queue] < at.number) follows[index_of(a0)][at.queue] = at.number;
} issue(a0, 0, 0, a3))

// The address may have been that of a command's event.
static word on_clCreateUserEvent_strict(PARAMETERS) {
  word event = on_clCreateUserEvent(ARGUMENTS);
  pthread_mutex_lock(&strict_lock);
  entry_of(events, MOST, event)->number = 0;
  pthread_mutex_unlock(&strict_lock);
  return event;
}

static word on_clEnqueueReadBuffer_strict(PARAMETERS) {
  void *host = (void *)a5;
  if (!(cl_bool)a2) a5 = (word)malloc(a4);
  cl_int status = on_clEnqueueReadBuffer(ARGUMENTS);
  if (status) return status;
  pthread_mutex_lock(&strict_lock);
  point at = issue(a0, a1, 0, a8);
  int free_place = 0;
  while (late_reads[free_place].data) free_place++;
  if ((cl_bool)a2) reach(at);
  else late_reads[free_place] = (typeof(*late_reads)){at, host, (void *)a5, a4};
  pthread_mutex_unlock(&strict_lock);
  return status;
}

static void *open_when_let_go(void *gate) {
  while (is_held("clEnqueueNDRangeKernel") || is_held("no more launches")) usleep(1000);
  driver->clSetUserEventStatus(gate, CL_COMPLETE);
  driver->clReleaseEvent(gate);
  return NULL;
}

// A held launch stands behind a user event that the library knows nothing of, and so looks like a slow kernel.
static word on_clEnqueueNDRangeKernel_held(PARAMETERS) {
  if (is_held("clEnqueueNDRangeKernel")) {
    cl_context context;
    pthread_t thread;
    driver->clGetCommandQueueInfo((cl_command_queue)a0, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    cl_event gate = driver->clCreateUserEvent(context, NULL);
    driver->clEnqueueBarrierWithWaitList((cl_command_queue)a0, 1, &gate, NULL);
    pthread_create(&thread, NULL, open_when_let_go, gate);
    pthread_detach(thread);
  }
  return on_clEnqueueNDRangeKernel(ARGUMENTS);
}

// The library passes a source as one terminated string.
static word on_clCreateProgramWithSource_without_doubles(PARAMETERS) {
  const char *parts[] = {WITHOUT_DOUBLES, *(const char **)a2};
  a1 = 2;
  a2 = (word)parts;
  return on_clCreateProgramWithSource(ARGUMENTS);
}

static int is_in_name(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

static int names_double(word program) {
  size_t size = 0;
  driver->clGetProgramInfo((cl_program)program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  char *source = calloc(size + 1, 1), *rest;
  driver->clGetProgramInfo((cl_program)program, CL_PROGRAM_SOURCE, size, source, NULL);
  int found = 0;
  for (char *line = strtok_r(source, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (strncmp(line + strspn(line, " \t"), "#pragma", 7) == 0) continue;
    for (char *at = strstr(line, "double"); at; at = strstr(at + 1, "double"))
      found |= (at == line || !is_in_name(at[-1])) && !is_in_name(at[6 + strspn(at + 6, "0123456789")]);
  }
  free(source);
  return found;
}

static word on_clCreateKernel_like_apple(PARAMETERS) {
  if (!names_double(a0)) return on_clCreateKernel(ARGUMENTS);
  if (a2) *(cl_int *)a2 = CL_INVALID_KERNEL;
  return 0;
}

static word on_clCreateKernelsInProgram_like_apple(PARAMETERS) {
  return names_double(a0) ? CL_INVALID_KERNEL : on_clCreateKernelsInProgram(ARGUMENTS);
}

#define FILL_LIKE_APPLE(name, event) \
  static word on_##name##_like_apple(PARAMETERS) { return event ? on_##name(ARGUMENTS) : CL_SUCCESS; }
FILL_LIKE_APPLE(clEnqueueFillBuffer, a8) FILL_LIKE_APPLE(clEnqueueFillImage, a7) FILL_LIKE_APPLE(clEnqueueSVMMemFill, a7)

// Adds "time start" or "time end", with the true nanoseconds in place of the bytes.
static word on_clGetEventProfilingInfo_like_apple(PARAMETERS) {
  cl_int status = REAL(clGetEventProfilingInfo)(ARGUMENTS);
  if (status || !a3) return status;
  cl_ulong *time = (cl_ulong *)a3;
  // A test reads the number as a double, which must hold it exactly.
  *time %= 1ul << 52;
  if ((cl_uint)a1 == CL_PROFILING_COMMAND_START) note("time", "start", a0, *time);
  if ((cl_uint)a1 == CL_PROFILING_COMMAND_END) note("time", "end", a0, *time);
  *time = *time * 3 / 125;
  return status;
}

static word on_clGetDeviceInfo_disguised(PARAMETERS) {
  if (is_apple && (cl_uint)a1 == CL_DEVICE_VENDOR) return answer("Apple", sizeof "Apple", a2, a3, a4);
  cl_int status = on_clGetDeviceInfo(ARGUMENTS);
  const char *card = getenv("LAYER_CARD"), *bytes = card ?: getenv("LAYER_DEVICE_BYTES");
  if (status || !a3) return status;
  if (has_no_doubles) hide_doubles(a1, (void *)a3, a2);
  if ((cl_uint)a1 == CL_DEVICE_HOST_UNIFIED_MEMORY && card) *(cl_bool *)a3 = CL_FALSE;
  if ((cl_uint)a1 == CL_DEVICE_GLOBAL_MEM_SIZE && bytes) *(cl_ulong *)a3 = atol(bytes);
  return status;
}

// A card would wait. That is noted instead, since a test that really waited could never let the launch go.
static word on_clReleaseMemObject_like_a_card(PARAMETERS) {
  if (getenv("LAYER_CARD") && is_held("clEnqueueNDRangeKernel")) note("busy", "release", a0, 0);
  return on_clReleaseMemObject(ARGUMENTS);
}

#define NEEDS_A_CORE(name) \
  static word on_##name##_on_full_cores(PARAMETERS) { \
    if ((cl_bool)a2 && is_held("clEnqueueNDRangeKernel")) note("busy", "wait", a1, 0); \
    return on_##name(ARGUMENTS); \
  }
NEEDS_A_CORE(clEnqueueWriteBuffer) NEEDS_A_CORE(clEnqueueMapBuffer)

// No driver at hand reports a context error on demand, so one is made up for each context that asks for them.
static word on_clCreateContext_and_complain(PARAMETERS) {
  word context = on_clCreateContext(ARGUMENTS);
  if (context && a3) ((void (*)(const char *, const void *, size_t, void *))a3)("a complaint", NULL, 0, (void *)a4);
  return context;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
  if (name != CL_LAYER_API_VERSION || (value && room < sizeof(cl_layer_api_version))) return CL_INVALID_VALUE;
  if (value) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
  if (size) *size = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *next, cl_uint *count, const cl_icd_dispatch **table) {
  if (entries < sizeof layer / sizeof(void *)) return CL_INVALID_VALUE;
  driver = next;
  if (getenv("LAYER_LOG")) log_file = open(getenv("LAYER_LOG"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  log_calls = getenv("LAYER_CALLS") != NULL;
  lazy = getenv("LAYER_LAZY") != NULL;
  is_apple = getenv("LAYER_APPLE") != NULL;
  has_no_doubles = getenv("LAYER_NO_DOUBLES") != NULL;
  capacity = atol(getenv("LAYER_CAPACITY") ?: "0");
  late_free_ms = atol(getenv("LAYER_LATE_FREE_MS") ?: "0");

#define INSTALL(name) layer.name = (void *)on_##name;
#undef PLAIN
#undef CREATE
#undef CREATE_MANY
#undef ENQUEUE
#undef MAP
#undef COUNTED
#define PLAIN INSTALL
#define CREATE(name, ...) INSTALL(name)
#define CREATE_MANY CREATE
#define ENQUEUE CREATE
#define MAP CREATE
#define COUNTED(name, kind) INSTALL(clRetain##name) INSTALL(clRelease##name)
  FUNCTIONS INSTALL(clEnqueueUnmapMemObject) INSTALL(clSVMFree)
  layer.clCreateContext = (void *)on_clCreateContext_and_complain;
  layer.clBuildProgram = (void *)on_clBuildProgram_when_let_go;
  layer.clEnqueueNDRangeKernel = (void *)on_clEnqueueNDRangeKernel_held;
  layer.clGetDeviceInfo = (void *)on_clGetDeviceInfo_disguised;
  layer.clReleaseMemObject = (void *)on_clReleaseMemObject_like_a_card;
  layer.clGetPlatformInfo = (void *)on_clGetPlatformInfo_disguised;
  layer.clGetEventInfo = (void *)on_clGetEventInfo_late;
  layer.clGetKernelArgInfo = (void *)on_clGetKernelArgInfo_disguised;
  layer.clSetKernelArg = (void *)on_clSetKernelArg_unchecked;
  layer.clSetUserEventStatus = (void *)on_clSetUserEventStatus_remembered;
  layer.clFinish = (void *)on_clFinish_fragile;
  layer.clWaitForEvents = (void *)on_clWaitForEvents_fragile;
  layer.clEnqueueReadBuffer = (void *)on_clEnqueueReadBuffer_fragile;
  if (getenv("LAYER_PLATFORM_NAME")) layer.clSetCommandQueueProperty = (void *)on_clSetCommandQueueProperty_refused;
  if (getenv("LAYER_HASTY_FINISH")) {
    layer.clEnqueueMarkerWithWaitList = (void *)on_clEnqueueMarkerWithWaitList_hasty;
    layer.clFinish = (void *)on_clFinish_hasty;
    layer.clFlush = (void *)on_clFlush_hasty;
  }
  if (getenv("LAYER_FULL")) {
    layer.clEnqueueMapBuffer = (void *)on_clEnqueueMapBuffer_on_full_cores;
    layer.clEnqueueWriteBuffer = (void *)on_clEnqueueWriteBuffer_on_full_cores;
  }
  if (getenv("LAYER_STRICT")) {
    layer.clCreateUserEvent = (void *)on_clCreateUserEvent_strict;
    layer.clEnqueueBarrierWithWaitList = (void *)on_clEnqueueBarrierWithWaitList_strict;
    layer.clEnqueueCopyBuffer = (void *)on_clEnqueueCopyBuffer_strict;
    layer.clEnqueueFillBuffer = (void *)on_clEnqueueFillBuffer_strict;
    layer.clEnqueueMarkerWithWaitList = (void *)on_clEnqueueMarkerWithWaitList_strict;
    layer.clEnqueueReadBuffer = (void *)on_clEnqueueReadBuffer_strict;
    layer.clEnqueueWriteBuffer = (void *)on_clEnqueueWriteBuffer_strict;
    layer.clFinish = (void *)on_clFinish_strict;
    layer.clWaitForEvents = (void *)on_clWaitForEvents_strict;
  }
  if (has_no_doubles) layer.clCreateProgramWithSource = (void *)on_clCreateProgramWithSource_without_doubles;
  if (is_apple) {
    layer.clCreateKernel = (void *)on_clCreateKernel_like_apple;
    layer.clCreateKernelsInProgram = (void *)on_clCreateKernelsInProgram_like_apple;
    layer.clEnqueueFillBuffer = (void *)on_clEnqueueFillBuffer_like_apple;
    layer.clEnqueueFillImage = (void *)on_clEnqueueFillImage_like_apple;
    layer.clEnqueueSVMMemFill = (void *)on_clEnqueueSVMMemFill_like_apple;
    layer.clGetEventProfilingInfo = (void *)on_clGetEventProfilingInfo_like_apple;
  }
  *count = sizeof layer / sizeof(void *);
  *table = &layer;
  return CL_SUCCESS;
}
