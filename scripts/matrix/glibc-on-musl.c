// What Debian's PoCL and LLVM take from glibc and musl lacks, so that a process on musl has a real driver to load.
// The `_chk` functions are glibc's variants that are also given the size of the destination.

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WITH_ARGUMENTS(call) \
  va_list arguments;         \
  va_start(arguments, format); \
  int result = call;         \
  va_end(arguments);         \
  return result

int __asprintf_chk(char **to, int flag, const char *format, ...) { WITH_ARGUMENTS(vasprintf(to, format, arguments)); }
int __fprintf_chk(FILE *to, int flag, const char *format, ...) { WITH_ARGUMENTS(vfprintf(to, format, arguments)); }
int __printf_chk(int flag, const char *format, ...) { WITH_ARGUMENTS(vprintf(format, arguments)); }
int __sprintf_chk(char *to, int flag, size_t room, const char *format, ...) {
  WITH_ARGUMENTS(vsprintf(to, format, arguments));
}
int __snprintf_chk(char *to, size_t most, int flag, size_t room, const char *format, ...) {
  WITH_ARGUMENTS(vsnprintf(to, most, format, arguments));
}
int __vfprintf_chk(FILE *to, int flag, const char *format, va_list arguments) { return vfprintf(to, format, arguments); }
int __vsnprintf_chk(char *to, size_t most, int flag, size_t room, const char *format, va_list arguments) {
  return vsnprintf(to, most, format, arguments);
}

void __explicit_bzero_chk(void *to, size_t bytes, size_t room) { explicit_bzero(to, bytes); }
void *__memcpy_chk(void *to, const void *from, size_t bytes, size_t room) { return memcpy(to, from, bytes); }
void *__memmove_chk(void *to, const void *from, size_t bytes, size_t room) { return memmove(to, from, bytes); }
void *__memset_chk(void *to, int value, size_t bytes, size_t room) { return memset(to, value, bytes); }
char *__stpcpy_chk(char *to, const char *from, size_t room) { return stpcpy(to, from); }
char *__strcat_chk(char *to, const char *from, size_t room) { return strcat(to, from); }
char *__strcpy_chk(char *to, const char *from, size_t room) { return strcpy(to, from); }
char *__strncpy_chk(char *to, const char *from, size_t most, size_t room) { return strncpy(to, from, most); }
ssize_t __read_chk(int file, void *to, size_t bytes, size_t room) { return read(file, to, bytes); }
long __fdelt_chk(long file) { return file / (8 * sizeof(long)); }
void __longjmp_chk(jmp_buf place, int value) { longjmp(place, value); }

char __libc_single_threaded = 0;

int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *module) {
  return pthread_atfork(before, in_parent, in_child);
}

// glibc's initializer of a recursive mutex marks its fifth word, which musl leaves unused. musl reads the first.
static pthread_mutex_t *with_musls_type(pthread_mutex_t *mutex) {
  int *words = (int *)mutex;
  if (words[4] == PTHREAD_MUTEX_RECURSIVE) __atomic_store_n(words, PTHREAD_MUTEX_RECURSIVE, __ATOMIC_SEQ_CST);
  return mutex;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) { return pthread_mutex_timedlock(with_musls_type(mutex), NULL); }

// glibc has a fourth type, an ordinary mutex that spins first, which musl refuses. musl keeps the type in two bits.
int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) {
  attributes->__attr = (attributes->__attr & ~3) | (type == 3 ? PTHREAD_MUTEX_NORMAL : type);
  return 0;
}

void *__sched_cpualloc(size_t processors) { return calloc((processors + 63) / 64, 8); }
void __sched_cpufree(void *set) { free(set); }

#undef fcntl64
int fcntl64(int file, int command, long argument) { return fcntl(file, command, argument); }

int glibc_statx(int folder, const char *path, int flags, unsigned mask, void *result) __asm__("statx");
int glibc_statx(int folder, const char *path, int flags, unsigned mask, void *result) {
  return syscall(SYS_statx, folder, path, flags, mask, result);
}

// These serve crash reports, statistics and a solver, none of which a working driver reaches, but they must resolve.
#define UNREACHED(name)                                  \
  void name(void) {                                      \
    fputs(#name " is not available on musl\n", stderr); \
    abort();                                             \
  }
UNREACHED(backtrace)
UNREACHED(backtrace_symbols_fd)
UNREACHED(mallinfo2)
UNREACHED(pthread_mutex_clocklock)
