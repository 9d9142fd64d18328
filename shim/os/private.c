#include "shim/os/private.h"

#include "shim/os/system.h"

#include <sys/mman.h>

enum {
    BLOCK_SIZE = 256 << 10,
    OWN_MAPPING_FROM = 64 << 10
};

static struct block {
    _Alignas(64) size_t used;
} * newest;

void *private_allocate(size_t size)
{
    if (size >= OWN_MAPPING_FROM)
        return system_map(size);
    size = (size + 63) / 64 * 64;
    for (;;) {
        struct block *block = LOAD(newest);
        if (block) {
            size_t start = __atomic_fetch_add(&block->used, size, __ATOMIC_RELAXED);
            if (start + size <= BLOCK_SIZE - sizeof *block)
                return (char *)(block + 1) + start;
        }
        struct block *fresh = system_map(BLOCK_SIZE);
        if (!fresh)
            return NULL;
        if (!SWAP_IF(newest, block, fresh))
            system_unmap(fresh, BLOCK_SIZE);
    }
}

void private_retire(void *memory, size_t size)
{
    if (size >= OWN_MAPPING_FROM)
        SYS(SYS_madvise, memory, size, MADV_DONTNEED);
}
