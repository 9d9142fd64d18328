/* Reads and writes the program's x86-64 code through /proc, where a wrong guess can't fault. */
#ifndef SHIM_CORE_ADAPTIVE_CODE_H
#define SHIM_CORE_ADAPTIVE_CODE_H

#include "shim/os/extent.h"
#include "shim/os/system.h"

enum {
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_INDIRECT = 0xff, /* Then one of the next two. */
    CALL_VIA_RIP = 0x15,
    JUMP_VIA_RIP = 0x25
};

/* A copy of some code. */
struct code {
    int memory;
    uintptr_t start, end;
    uint8_t *bytes;
    size_t size;
    uint8_t few_bytes[512];
};

/* 1; 0 if it failed this time; or a negative errno if it always will. Close it in any case. */
long code_open(struct code *code, struct extent extent);
void code_close(struct code *code);
long code_write(const struct code *code, uintptr_t address, const void *bytes, size_t size);
uintptr_t code_word(const struct code *code, uintptr_t address); /* 0 if it can't be read. */

static inline const uint8_t *code_at(const struct code *code, uintptr_t address)
{
    return code->bytes + (address - code->start);
}

/* Where an instruction of this length, which ends in a displacement, points. */
static inline uintptr_t code_target(const uint8_t *bytes, uintptr_t address, size_t length)
{
    int32_t displacement;
    __builtin_memcpy(&displacement, bytes + length - sizeof displacement, sizeof displacement);
    return address + length + displacement;
}

/* Where a PLT entry of ld, lld or mold keeps its target. 0 for other code. */
uintptr_t code_plt_slot(const struct code *code, uintptr_t address);
/* The GOT slot of the library function that an instruction here would call, or 0. */
uintptr_t code_called_slot(const struct code *code, uintptr_t address);

#endif
