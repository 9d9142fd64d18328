#include "shim/features/sampling/peek.h"

#include <errno.h>
#include <sys/uio.h>

/* The kernel reads the new mask before it looks at the operation, which is not a valid one. */
static bool is_readable(uintptr_t block)
{
    return SYS(SYS_rt_sigprocmask, -1, block, NULL, sizeof(uint64_t)) == -EINVAL;
}

static bool copy_block(const struct peeker *peeker, uintptr_t block)
{
    struct iovec to = {peeker->copy, PEEK_BLOCK}, from = {(void *)block, PEEK_BLOCK};
    return SYS(SYS_process_vm_readv, SYS(SYS_gettid), &to, 1, &from, 1, 0) == PEEK_BLOCK;
}

/* Where the byte at this address can be read, or NULL. */
static const unsigned char *locate(struct peeker *peeker, uintptr_t address)
{
    uintptr_t offset = address % PEEK_BLOCK, block = address - offset;
    if (!block)
        return NULL;
    if (block != peeker->block) {
        if (!(peeker->copy ? copy_block(peeker, block) : is_readable(block)))
            return NULL;
        peeker->block = block;
    }
    return peeker->copy ? peeker->copy + offset : (const unsigned char *)address;
}

bool peek(struct peeker *peeker, uintptr_t address, void *bytes, size_t size)
{
    if (size == sizeof(uintptr_t) && address % size == 0) {
        const unsigned char *word = locate(peeker, address);
        if (word)
            __builtin_memcpy(bytes, word, sizeof(uintptr_t));
        return word;
    }
    for (size_t i = 0; i < size; i++) {
        const unsigned char *byte = locate(peeker, address + i);
        if (!byte)
            return false;
        ((unsigned char *)bytes)[i] = *byte;
    }
    return true;
}
