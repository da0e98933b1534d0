#include "allocator.h"

#include <errno.h>
#include <stddef.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
int __real_posix_memalign(void **block, size_t alignment, size_t size);
void __real_free(void *block);

static long requested, live, first_to_fail, last_to_fail;

void fail_allocations(long first, long last) {
  requested = 0;
  first_to_fail = first;
  last_to_fail = last;
}

long allocations_requested(void) { return requested; }

long allocations_live(void) { return live; }

static int grant(int is_new) {
  requested++;
  if (requested >= first_to_fail && requested <= last_to_fail) return 0;
  live += is_new;
  return 1;
}

void *__wrap_malloc(size_t size) { return grant(1) ? __real_malloc(size) : NULL; }

void *__wrap_calloc(size_t count, size_t size) {
  return grant(1) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *block, size_t size) {
  return grant(block == NULL) ? __real_realloc(block, size) : NULL;
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  return grant(1) ? __real_posix_memalign(block, alignment, size) : ENOMEM;
}

void __wrap_free(void *block) {
  live -= block != NULL;
  __real_free(block);
}
