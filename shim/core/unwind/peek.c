#include "shim/core/unwind/peek.h"

#include <sys/uio.h>

static bool copy_page(const struct peeker *peeker, uintptr_t page)
{
    struct iovec to = {peeker->copy, MIN_PAGE_SIZE}, from = {(void *)page, MIN_PAGE_SIZE};
    return SYS(SYS_process_vm_readv, SYS(SYS_gettid), &to, 1, &from, 1, 0) == MIN_PAGE_SIZE;
}

/* Where the byte at this address can be read, or NULL. */
static const unsigned char *locate(struct peeker *peeker, uintptr_t address)
{
    uintptr_t offset = address % MIN_PAGE_SIZE, page = address - offset;
    if (!page)
        return NULL;
    if (page != peeker->page) {
        if (!(peeker->copy ? copy_page(peeker, page) : system_can_read((const void *)page)))
            return NULL;
        peeker->page = page;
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
