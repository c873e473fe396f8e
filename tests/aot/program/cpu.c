/* A block ends where an unreadable page starts. The page before it holds the mapping's size. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "device.h"

const bool is_gpu = false;

static size_t page(void) { return sysconf(_SC_PAGESIZE); }

static char* mapping_of(char* block) { return block - (uintptr_t)block % page() - page(); }

void* open_device(void) { return NULL; }

void wait_for(void* stream) { (void)stream; }

void* reserve(size_t bytes) {
  if (bytes == 0) return NULL;
  const size_t usable = ((bytes - 1) / page() + 2) * page();
  char* mapping = mmap(NULL, usable + page(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mprotect(mapping, usable, PROT_READ | PROT_WRITE) == 0, "no room for %zu bytes", bytes);
  *(size_t*)mapping = usable + page();
  return memset(mapping + usable - bytes, 0xff, bytes);
}

void* upload(const void* contents, size_t bytes) {
  if (bytes == 0) return NULL;
  char* block = memcpy(reserve(bytes), contents, bytes);
  char* mapping = mapping_of(block);
  REQUIRE(mprotect(mapping, block + bytes - mapping, PROT_READ) == 0, "%s", "cannot protect it");
  return block;
}

void download(void* to, const void* from, size_t bytes) {
  if (bytes != 0) memcpy(to, from, bytes);
}

void discard(void* block) {
  if (block != NULL) munmap(mapping_of(block), *(size_t*)mapping_of(block));
}

void free_output(void* block) { free(block); }
