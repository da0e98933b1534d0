// A malloc that counts and fails on demand, for a static library linked with
// -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free. One thread only.
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#ifdef __cplusplus
extern "C" {
#endif

// Restarts the count. Requests `first` to `last` then fail; they count from 1, so 0 and 0 is none.
void fail_allocations(long first, long last);
long allocations_requested(void);
long allocations_live(void);

#ifdef __cplusplus
}
#endif

#endif
