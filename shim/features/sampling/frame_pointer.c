#include "shim/features/sampling/frame_pointer.h"

#if defined(__x86_64__)

#include "shim/os/text.h"

enum {
    WORD = sizeof(uintptr_t),
    ALIGNMENT = 16,
    SCAN_BYTES = 8192,
    CALL_DIRECT = 0xe8,
    CALL_OR_JUMP_INDIRECT = 0xff
};

enum call_match {
    CALL_ELSEWHERE, /* Or no call at all. */
    CALL_UNKNOWN,   /* Through a register. */
    CALL_MATCHES
};

static bool skip(const unsigned char **code, const char *bytes)
{
    size_t length = strlen(bytes);
    if (memcmp(*code, bytes, length) != 0)
        return false;
    *code += length;
    return true;
}

static intptr_t signed_32(const unsigned char *bytes)
{
    int32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

static void skip_branch_target(const unsigned char **code)
{
    skip(code, "\xf3\x0f\x1e\xfa"); /* endbr64 */
}

/* How far a plain prologue moves the stack pointer below the frame pointer. */
static uintptr_t prologue_size(uintptr_t function, struct peeker *peeker)
{
    unsigned char bytes[32];
    const unsigned char *code = bytes;
    if (!peek(peeker, function, bytes, sizeof bytes))
        return 0;
    skip_branch_target(&code);
    if (!skip(&code, "\x55\x48\x89\xe5")) /* push %rbp; mov %rsp, %rbp */
        return 0;
    uintptr_t size = 0;
    for (int pushes = 0; pushes < 6; pushes++) {
        const unsigned char *opcode = code + (*code == 0x41);
        if (*opcode < 0x50 || *opcode > 0x57)
            break;
        code = opcode + 1;
        size += WORD;
    }
    if (skip(&code, "\x48\x83\xec")) /* sub $byte, %rsp */
        return size + *code;
    if (skip(&code, "\x48\x83\xc4\x80")) /* add $-128, %rsp */
        return size + 128;
    return skip(&code, "\x48\x81\xec") ? size + (uintptr_t)signed_32(code) : size;
}

static bool slot_holds(uintptr_t slot, uintptr_t function, struct peeker *peeker)
{
    uintptr_t target;
    return peek(peeker, slot, &target, WORD) && target == function;
}

static bool is_stub_for(uintptr_t stub, uintptr_t function, struct peeker *peeker)
{
    unsigned char bytes[12];
    const unsigned char *code = bytes;
    if (!peek(peeker, stub, bytes, sizeof bytes))
        return false;
    skip_branch_target(&code);
    skip(&code, "\xf2"); /* bnd */
    return skip(&code, "\xff\x25") &&
           slot_holds(stub + (uintptr_t)(code + 4 - bytes + signed_32(code)), function, peeker);
}

/* What the instruction before the return address of the frame at `fp` calls. */
static enum call_match match_call(uintptr_t fp, uintptr_t function, struct peeker *peeker)
{
    uintptr_t back;
    unsigned char bytes[7];
    const unsigned char *end = bytes + sizeof bytes;
    if (!peek(peeker, fp + WORD, &back, WORD) || back >> 47 ||
        !peek(peeker, back - sizeof bytes, bytes, sizeof bytes))
        return CALL_ELSEWHERE;
    uintptr_t target = back + (uintptr_t)signed_32(end - 4);
    if (end[-5] == CALL_DIRECT)
        return target == function || is_stub_for(target, function, peeker) ? CALL_MATCHES
                                                                           : CALL_ELSEWHERE;
    if (end[-6] == CALL_OR_JUMP_INDIRECT && end[-5] == 0x15 && slot_holds(target, function, peeker))
        return CALL_MATCHES;
    for (const unsigned char *code = bytes; code + 1 < end; code++)
        if (code[0] == CALL_OR_JUMP_INDIRECT && (code[1] >> 3 & 7) == 2)
            return CALL_UNKNOWN;
    return CALL_ELSEWHERE;
}

uintptr_t frame_pointer_recover(uintptr_t function, uintptr_t sp, struct peeker *peeker)
{
    uintptr_t expected = sp + prologue_size(function, peeker);
    if (expected % ALIGNMENT == 0 && match_call(expected, function, peeker) != CALL_ELSEWHERE)
        return expected;
    uintptr_t first = (expected + ALIGNMENT - 1) & -(uintptr_t)ALIGNMENT;
    for (uintptr_t fp = first; fp < first + SCAN_BYTES; fp += ALIGNMENT)
        if (match_call(fp, function, peeker) == CALL_MATCHES)
            return fp;
    return 0;
}

#else

/* Here compilers describe frames by the stack pointer, unless they use alloca. */
uintptr_t frame_pointer_recover(uintptr_t function, uintptr_t sp, struct peeker *peeker)
{
    (void)function, (void)sp, (void)peeker;
    return 0;
}

#endif
