/* What the shim, libtreeprof-alloc.so and libtreeprof-heap.so know of each other. */
#ifndef INTERNAL_ALLOCATIONS_H
#define INTERNAL_ALLOCATIONS_H

#include "internal/wrappers.h"

#include <stdint.h>

/* In the shim. `was_newest` means that the thread has allocated nothing since this block. */

/*
 * After an allocation that made the thread's countdown of bytes negative. Returns the new
 * countdown, which stays negative unless allocations are sampled by bytes.
 */
SHARED int64_t treeprof_private_allocated(const void *memory, size_t size, const void *caller,
                                          int64_t countdown);
SHARED void treeprof_private_freeing(const void *memory, bool was_newest);
/* Calls `reallocate`, and records the end of the old block. The caller reports the new one. */
SHARED void *treeprof_private_reallocate(void *memory, size_t size, bool was_newest,
                                         void *(*reallocate)(void *, size_t));

enum {
    TRACKED_SLOTS = 1 << 18
};

/* Every free must then call the shim, so the counts below are not kept. */
extern SHARED bool treeprof_private_tracks_all;
/* How many tracked blocks have each hash. Where that is 0, a free need not call the shim. */
extern SHARED uint8_t treeprof_private_tracked[TRACKED_SLOTS];

/* Neighbours share a cache line. The high bits spread page-aligned blocks. */
static inline uint32_t tracked_slot(uintptr_t address)
{
    return (address >> 4 ^ address >> 22) % TRACKED_SLOTS;
}

/* In libtreeprof-alloc.so. */
extern SHARED const struct wrapped treeprof_private_malloc;
extern SHARED void *(*const treeprof_private_operator_new)(size_t); /* NULL in a C program. */
/* Whether a function lies in the library that has the real malloc. */
SHARED bool treeprof_private_is_allocators(const void *function);
/* Every form of new has at most three arguments, all in registers, so one type serves them all. */
typedef void *new_function(size_t size, size_t second, size_t third);
/* For an operator that will call malloc: the block is its caller's, not the C++ library's. */
SHARED void treeprof_private_before_new(const void *caller);
/* For an allocator's own operators, which may never call malloc and free. */
SHARED void *treeprof_private_new(size_t size, size_t second, size_t third, new_function *next_new,
                                  const void *caller);
SHARED void treeprof_private_deleting(const void *memory);

/* In libtreeprof-heap.so. */
extern SHARED const struct wrapped treeprof_private_operators;

#endif
