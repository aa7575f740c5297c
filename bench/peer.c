// The benchmark's operations in plain C. Reads "name count" lines, and answers each with the nanoseconds per operation.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ITEMS = 1024, ROWS = 8192, COLUMNS = 256, LARGE = 256 << 20 };

static cl_context context;
static cl_command_queue queue;
static cl_kernel advance, center, covariance;
static cl_mem pair[2], large;
static float *matrix;
static sem_t called;
static cl_int status;

static void require(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "peer.c:%d failed\n", line);
  exit(1);
}
#define REQUIRE(holds) require(holds, __LINE__)
#define CL(call) REQUIRE((call) == CL_SUCCESS)

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static cl_mem buffer(cl_mem_flags flags, size_t size, void *host) {
  cl_mem made = clCreateBuffer(context, flags, size, host, &status);
  CL(status);
  return made;
}

static void set_up(void) {
  cl_platform_id platforms[16];
  cl_device_id device = NULL;
  cl_uint count;
  char name[256];
  CL(clGetPlatformIDs(16, platforms, &count));
  for (cl_uint i = 0; i < count; i++) {
    CL(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (strcmp(name, getenv("BENCH_PLATFORM")) == 0) CL(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  }
  const char *source = getenv("BENCH_SOURCE");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  advance = clCreateKernel(program, "advance", NULL);
  center = clCreateKernel(program, "center", NULL);
  covariance = clCreateKernel(program, "covariance", NULL);
  for (int i = 0; i < 2; i++) pair[i] = buffer(CL_MEM_READ_WRITE, ITEMS * sizeof(float), NULL);
  matrix = malloc(ROWS * COLUMNS * sizeof(float));
  for (int at = 0; at < ROWS * COLUMNS; at++) matrix[at] = at / COLUMNS % 2 * (at % 3);
  sem_init(&called, 0, 0);
}

static void launch(long step, cl_event *event) {
  float gain = step % 2;
  cl_uint n = ITEMS + step % 2;
  size_t global = ITEMS;
  CL(clSetKernelArg(advance, 0, sizeof(cl_mem), &pair[step % 2]));
  CL(clSetKernelArg(advance, 1, sizeof(cl_mem), &pair[1 - step % 2]));
  CL(clSetKernelArg(advance, 2, sizeof gain, &gain));
  CL(clSetKernelArg(advance, 3, sizeof n, &n));
  CL(clEnqueueNDRangeKernel(queue, advance, 1, NULL, &global, NULL, 0, NULL, event));
}

static void CL_CALLBACK on_complete(cl_event event, cl_int outcome, void *data) { sem_post(&called); }

// Times `count` launches, which is even: only the calls (0), the whole job (1), or each one's callback (2).
static double launches(long count, int manner) {
  float value = 0;
  CL(clEnqueueFillBuffer(queue, pair[0], &value, sizeof value, 0, ITEMS * sizeof value, 0, NULL, NULL));
  CL(clFinish(queue));
  double started = now();
  for (long step = 0; step < count; step++) {
    cl_event event;
    launch(step, manner == 2 ? &event : NULL);
    if (manner != 2) continue;
    CL(clSetEventCallback(event, CL_COMPLETE, on_complete, NULL));
    CL(clFlush(queue));
    sem_wait(&called);
    CL(clReleaseEvent(event));
  }
  double enqueued = now();
  CL(clEnqueueReadBuffer(queue, pair[0], CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  REQUIRE(value == count / 2);
  return (manner == 1 ? now() : enqueued) - started;
}

static void covariance_job(void) {
  static float result[COLUMNS * COLUMNS];
  cl_uint rows = ROWS;
  size_t global[] = {COLUMNS, COLUMNS};
  cl_mem input = buffer(CL_MEM_COPY_HOST_PTR, ROWS * COLUMNS * sizeof(float), matrix);
  cl_mem output = buffer(CL_MEM_READ_WRITE, sizeof result, NULL);
  CL(clSetKernelArg(center, 0, sizeof input, &input));
  CL(clSetKernelArg(center, 1, sizeof rows, &rows));
  CL(clSetKernelArg(covariance, 0, sizeof input, &input));
  CL(clSetKernelArg(covariance, 1, sizeof rows, &rows));
  CL(clSetKernelArg(covariance, 2, sizeof output, &output));
  CL(clEnqueueNDRangeKernel(queue, center, 1, NULL, global, NULL, 0, NULL, NULL));
  CL(clEnqueueNDRangeKernel(queue, covariance, 2, NULL, global, NULL, 0, NULL, NULL));
  CL(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
  REQUIRE(result[COLUMNS + 1] > 0.3 && result[COLUMNS + 1] < 1);
  CL(clReleaseMemObject(input));
  CL(clReleaseMemObject(output));
}

static double transfers(long count, int pinned, int reading, size_t bytes) {
  static char *hosts[2];
  if (!large) {
    large = buffer(CL_MEM_READ_WRITE, LARGE, NULL);
    hosts[0] = malloc(LARGE);
    cl_mem locked = buffer(CL_MEM_ALLOC_HOST_PTR, LARGE, NULL);
    hosts[1] = clEnqueueMapBuffer(queue, locked, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, LARGE, 0, NULL, NULL, NULL);
    for (int i = 0; i < 2; i++) memset(hosts[i], 7, LARGE);
    CL(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, LARGE, hosts[0], 0, NULL, NULL));
  }
  hosts[pinned][bytes - 1] = reading ? 0 : 7;
  double started = now();
  for (long i = 0; i < count; i++) {
    if (reading) CL(clEnqueueReadBuffer(queue, large, CL_TRUE, 0, bytes, hosts[pinned], 0, NULL, NULL));
    else CL(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, bytes, hosts[pinned], 0, NULL, NULL));
  }
  CL(clFinish(queue));
  REQUIRE(hosts[pinned][bytes - 1] == 7);
  return now() - started;
}

static void read_into_new_array(void) {
  char *host = malloc(LARGE);
  CL(clEnqueueReadBuffer(queue, large, CL_TRUE, 0, LARGE, host, 0, NULL, NULL));
  REQUIRE(host[LARGE - 1] == 7);
  free(host);
}

#define IS(text) (strcmp(name, text) == 0)
#define REPEAT(body) for (long i = 0; i < count; i++) { body; }

static double run(const char *name, long count) {
  if (IS("launch")) return launches(count, 0);
  if (IS("simulation")) return launches(count, 1);
  if (IS("launchAndAwait")) return launches(count, 2);
  if (strncmp(name, "read", 4) == 0 || strncmp(name, "write", 5) == 0) {
    return transfers(count, strstr(name, "Pinned") != NULL, name[0] == 'r', strstr(name, "Medium") ? 1 << 24 : LARGE);
  }
  if (IS("newArray") && !large) transfers(0, 0, 0, LARGE);
  size_t size;
  double started = now();
  if (IS("scalarArgument")) REPEAT(float gain = i & 1023; CL(clSetKernelArg(advance, 2, sizeof gain, &gain)))
  else if (IS("bufferArgument")) REPEAT(CL(clSetKernelArg(advance, 0, sizeof(cl_mem), &pair[i & 1])))
  else if (IS("retainRelease")) REPEAT(CL(clRetainMemObject(pair[i & 1])); CL(clReleaseMemObject(pair[i & 1])))
  else if (IS("createBuffer")) REPEAT(CL(clReleaseMemObject(buffer(CL_MEM_READ_WRITE, 1024 + (i & 1), NULL))))
  else if (IS("createUserEvent")) REPEAT(CL(clReleaseEvent(clCreateUserEvent(context, NULL))))
  else if (IS("sizeQuery")) REPEAT(CL(clGetMemObjectInfo(pair[i & 1], CL_MEM_SIZE, sizeof size, &size, NULL)); REQUIRE(size == 4096))
  else if (IS("covariance")) REPEAT(covariance_job())
  else if (IS("newArray")) REPEAT(read_into_new_array())
  else REQUIRE(0);
  return now() - started;
}

int main(void) {
  char name[64];
  long count;
  set_up();
  while (scanf("%63s %ld", name, &count) == 2) {
    printf("%f\n", run(name, count) / count);
    fflush(stdout);
  }
}
