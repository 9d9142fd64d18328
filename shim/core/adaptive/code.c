#include "shim/core/adaptive/code.h"

#include "shim/os/text.h"

#include <errno.h>
#include <fcntl.h>

enum {
    LONGEST_INSTRUCTION = 15
};

static bool read_memory(const struct code *code, uintptr_t address, void *into, size_t size)
{
    return SYS(SYS_pread64, code->memory, into, size, address) == (long)size;
}

/* The descriptor is never kept: through an inherited one, a child would change its parent. */
long code_open(struct code *code, struct extent extent)
{
    *code = (struct code){.memory = system_open("/proc/thread-self/mem", O_RDWR, 0),
                          .start = extent.start,
                          .end = extent.end,
                          .size = extent.end - extent.start + LONGEST_INSTRUCTION};
    if (code->memory < 0)
        return code->memory == -EMFILE ? 0 : code->memory;
    code->bytes = code->size <= sizeof code->few_bytes ? code->few_bytes : system_map(code->size);
    return code->bytes && read_memory(code, code->start, code->bytes, code->end - code->start);
}

void code_close(struct code *code)
{
    if (code->bytes && code->bytes != code->few_bytes)
        system_unmap(code->bytes, code->size);
    if (code->memory >= 0)
        SYS(SYS_close, code->memory);
}

long code_write(const struct code *code, uintptr_t address, const void *bytes, size_t size)
{
    long result = SYS(SYS_pwrite64, code->memory, bytes, size, address);
    return result < 0 ? result : result == (long)size ? 0 : -EIO;
}

uintptr_t code_word(const struct code *code, uintptr_t address)
{
    uintptr_t word = 0;
    read_memory(code, address, &word, sizeof word);
    return word;
}

uintptr_t code_plt_slot(const struct code *code, uintptr_t address)
{
    uint8_t entry[24] = {0};
    read_memory(code, address, entry, sizeof entry);
    size_t at = memcmp(entry, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    at += entry[at] == 0x41 && entry[at + 1] == 0xbb ? 6 : 0;      /* mov $n, %r11d */
    at += entry[at] == 0xf2;                                       /* bnd */
    bool jumps = entry[at] == OPCODE_INDIRECT && entry[at + 1] == JUMP_VIA_RIP;
    return jumps ? code_target(entry + at, address + at, 6) : 0;
}

uintptr_t code_called_slot(const struct code *code, uintptr_t address)
{
    const uint8_t *bytes = code_at(code, address);
    if (bytes[0] == OPCODE_CALL)
        return code_plt_slot(code, code_target(bytes, address, 5));
    return bytes[0] == OPCODE_INDIRECT && bytes[1] == CALL_VIA_RIP ? code_target(bytes, address, 6)
                                                                   : 0;
}
