// Has the test layer read the environment of the Windows program that it serves under Wine. The layer is a Linux
// library, and Wine passes neither a child's variables nor later changes on to Linux's side of a process.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Offsets on x64: of the process's block in a thread's, of its parameters in that, and of the environment in those.
enum { PROCESS_BLOCK = 0x60, PARAMETERS_IN_BLOCK = 0x20, ENVIRONMENT_IN_PARAMETERS = 0x80 };

static char *process_block;

// The thread that loads the layer is one of Wine's, as the driver's own threads are not.
__attribute__((constructor)) static void find_process_block(void) {
  __asm__("mov %%gs:%c1, %0" : "=r"(process_block) : "i"(PROCESS_BLOCK));
}

// The value is ASCII, and lasts for a few more calls. A path on Z:, which is Wine's name for the root, becomes Linux's.
static char *windows_getenv(const char *name) {
  static _Thread_local char values[4][512];
  static _Thread_local unsigned calls;
  char *parameters = *(char **)(process_block + PARAMETERS_IN_BLOCK);
  for (const uint16_t *next = *(uint16_t **)(parameters + ENVIRONMENT_IN_PARAMETERS); *next; next++) {
    const char *rest = name;
    while (*rest && *next == *rest) next++, rest++;
    if (!*rest && *next == '=') {
      char *value = values[calls++ % 4];
      size_t length = 0;
      while (*++next && length < sizeof *values - 1) value[length++] = *next == '\\' ? '/' : *next;
      value[length] = 0;
      return strncmp(value, "Z:/", 3) == 0 ? value + 2 : value;
    }
    while (*next) next++;
  }
  return NULL;
}

#define getenv windows_getenv
