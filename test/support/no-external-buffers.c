// For LD_AUDIT: gives Node the rule of Electron's that no ArrayBuffer may be made over outside memory.

#define _GNU_SOURCE
#include <link.h>
#include <string.h>

static int no_external_buffers_allowed(void) { return 22; }

unsigned la_version(unsigned version) { return version; }

unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie) {
  // Only the program itself has no name, and it is what defines Node-API.
  return map->l_name[0] ? LA_FLG_BINDFROM : LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to, unsigned *flags, const char *name) {
  return strcmp(name, "napi_create_external_arraybuffer") ? symbol->st_value : (uintptr_t)no_external_buffers_allowed;
}
