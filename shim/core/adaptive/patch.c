#include "shim/core/adaptive/patch.h"

#include <errno.h>

#if defined(__x86_64__)
#include "shim/core/compiler_hooks.h"
#include "shim/os/extent.h"
#include "shim/os/text.h"

#include <fcntl.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    INDIRECT = 0xff, /* Then one of the next two. */
    CALL_VIA_RIP = 0x15,
    JUMP_VIA_RIP = 0x25,
    /* Of the calls' lengths, and they change only the flags, which no call preserves. */
    TEST_IMMEDIATE = 0xa9,
    TEST_MEMORY = 0x85,
    RETURN = 0xc3,

    LONGEST_INSTRUCTION = 15,
    ARGUMENT_REACH = 24, /* How far before its call an argument is loaded. */
    EPILOGUE_REACH = 96,
    NEARBY = 16384,
    PAGE = MIN_PAGE_SIZE,
};

/* A copy of some code. All memory is read through the descriptor, so a wrong guess can't fault. */
struct code {
    int memory;
    uintptr_t start, end;
    uint8_t *bytes;
    size_t size;
};

static bool peek(const struct code *code, uintptr_t address, void *into, size_t size)
{
    return SYS(SYS_pread64, code->memory, into, size, address) == (long)size;
}

static long poke(const struct code *code, uintptr_t address, uint8_t byte)
{
    long result = SYS(SYS_pwrite64, code->memory, &byte, 1, address);
    return result < 0 ? result : 0;
}

/* The descriptor is never kept: through an inherited one, a child would change its parent. */
static long code_open(struct code *code, struct extent extent)
{
    *code = (struct code){system_open("/proc/thread-self/mem", O_RDWR, 0), extent.start, extent.end,
                          NULL, extent.end - extent.start + LONGEST_INSTRUCTION};
    if (code->memory < 0)
        return code->memory == -EMFILE ? 0 : code->memory;
    code->bytes = system_map(code->size);
    return code->bytes && peek(code, code->start, code->bytes, code->end - code->start);
}

static void code_close(struct code *code)
{
    if (code->bytes)
        system_unmap(code->bytes, code->size);
    if (code->memory >= 0)
        SYS(SYS_close, code->memory);
}

static const uint8_t *bytes_at(const struct code *code, uintptr_t address)
{
    return code->bytes + (address - code->start);
}

/* Where an instruction of this length, which ends in a displacement, points. */
static uintptr_t target_of(const uint8_t *bytes, uintptr_t address, size_t length)
{
    int32_t displacement;
    __builtin_memcpy(&displacement, bytes + length - sizeof displacement, sizeof displacement);
    return address + length + displacement;
}

static uintptr_t word_at(const struct code *code, uintptr_t address)
{
    uintptr_t word = 0;
    peek(code, address, &word, sizeof word);
    return word;
}

/* Where a PLT entry of ld, lld or mold keeps its target. 0 for other code. */
static uintptr_t plt_slot(const struct code *code, uintptr_t address)
{
    uint8_t entry[24] = {0};
    SYS(SYS_pread64, code->memory, entry, sizeof entry, address);
    size_t at = memcmp(entry, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    at += entry[at] == 0x41 && entry[at + 1] == 0xbb ? 6 : 0;      /* mov $n, %r11d */
    at += entry[at] == 0xf2;                                       /* bnd */
    bool jumps = entry[at] == INDIRECT && entry[at + 1] == JUMP_VIA_RIP;
    return jumps ? target_of(entry + at, address + at, 6) : 0;
}

/* The hook itself, or a PLT entry that is bound to it. */
static bool leads_to(const struct code *code, uintptr_t target, uintptr_t hook)
{
    if (target == hook)
        return true;
    uintptr_t slot = plt_slot(code, target);
    return slot && word_at(code, slot) == hook;
}

/* The length of the call or jump to the hook that starts here, or 0. */
static size_t transfer_length(const struct code *code, uintptr_t address, uintptr_t hook,
                              bool is_jump)
{
    const uint8_t *bytes = bytes_at(code, address);
    uintptr_t target = target_of(bytes, address, 5);
    if (bytes[0] == (is_jump ? JUMP : CALL))
        return leads_to(code, target, hook) ? 5 : 0;
    bool indirect = bytes[0] == INDIRECT && bytes[1] == (is_jump ? JUMP_VIA_RIP : CALL_VIA_RIP);
    return indirect && word_at(code, target_of(bytes, address, 6)) == hook ? 6 : 0;
}

/* The length of an instruction here that loads an address as the first argument, or 0. */
static size_t argument_load(const struct code *code, uintptr_t address, uintptr_t *value)
{
    const uint8_t *bytes = bytes_at(code, address);
    if (bytes[0] == 0x48 && (bytes[1] == 0x8d || bytes[1] == 0x8b) && bytes[2] == 0x3d) {
        *value = target_of(bytes, address, 7); /* lea or mov n(%rip), %rdi */
        return 7;
    }
    *value = target_of(bytes, 0, 5) - 5; /* mov $n, %edi */
    return bytes[0] == 0xbf ? 5 : 0;
}

static uintptr_t loaded_value(const struct code *code, uintptr_t address, uintptr_t value)
{
    return bytes_at(code, address)[1] == 0x8b && bytes_at(code, address)[0] == 0x48
               ? word_at(code, value)
               : value;
}

static uintptr_t jump_target(const struct code *code, uintptr_t address)
{
    const uint8_t *bytes = bytes_at(code, address);
    if (bytes[0] == SHORT_JUMP || (bytes[0] & 0xf0) == 0x70)
        return address + 2 + (int8_t)bytes[1];
    if (bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80)
        return target_of(bytes, address, 6);
    return bytes[0] == JUMP ? target_of(bytes, address, 5) : 0;
}

/* The last load of an address as the first argument within `reach` of a call or jump, or 0. */
static uintptr_t last_load(const struct code *code, uintptr_t call, size_t reach, uintptr_t *value)
{
    for (uintptr_t at = call - 5; at >= code->start && call - at <= reach; at--) {
        size_t length = argument_load(code, at, value);
        if (length && at + length <= call) {
            *value = loaded_value(code, at, *value);
            if (function_extent(*value).start)
                return at;
        }
    }
    return 0;
}

/* Whether code that has loaded another function's address goes on into this same call. */
static bool is_shared(const struct code *code, uintptr_t call, uintptr_t function)
{
    uintptr_t value, load = last_load(code, call, ARGUMENT_REACH, &value);
    if (load && value != function && load + argument_load(code, load, &value) == call)
        return true;
    uintptr_t joins_after = load ? load : call - ARGUMENT_REACH / 2;
    for (uintptr_t at = code->start; at < code->end; at++) {
        uintptr_t target = jump_target(code, at);
        if (target > joins_after && target <= call &&
            last_load(code, at, ARGUMENT_REACH / 2, &value) && value != function)
            return true;
    }
    return false;
}

/* The length of an instruction of an epilogue that leaves the first argument alone, or 0. */
static size_t epilogue_length(const uint8_t *bytes)
{
    static const struct {
        const char *start;
        size_t length;
    } forms[] = {
        {"\x5b", 1},             /* pop %rbx */
        {"\x5d", 1},             /* pop %rbp */
        {"\xc9", 1},             /* leave */
        {"\x48\x83\xc4", 4},     /* add $n, %rsp */
        {"\x48\x81\xc4", 7},     /* add $n, %rsp */
        {"\x48\x8d\x65", 4},     /* lea n(%rbp), %rsp */
        {"\x48\x8b\x75", 4},     /* mov n(%rbp), %rsi */
        {"\x48\x8b\x74\x24", 5}, /* mov n(%rsp), %rsi */
        {"\x48\x8b\xb4\x24", 8}, /* mov n(%rsp), %rsi */
    };
    if (bytes[0] == 0x41 && (bytes[1] & 0xf8) == 0x58)
        return 2; /* pop %r8 to %r15 */
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (text_after((const char *)bytes, forms[i].start))
            return forms[i].length;
    return 0;
}

static bool is_epilogue(const struct code *code, uintptr_t at, uintptr_t jump)
{
    for (size_t length = 1; length && at < jump; at += length)
        length = epilogue_length(bytes_at(code, at));
    return at == jump;
}

/* For `mov %REGISTER, %rdi`, the number of a register that calls preserve. Else -1. */
static int argument_source(const uint8_t *bytes)
{
    if ((bytes[0] & 0xfb) != 0x48 || bytes[1] != 0x89 || (bytes[2] & 0xc7) != 0xc7)
        return -1;
    int number = (bytes[0] & 4) << 1 | (bytes[2] >> 3 & 7);
    return number == 3 || number == 5 || number >= 12 ? number : -1;
}

/* Whether `lea n(%rip)` gives the register this function's address, and never another's. */
static bool is_kept_in(const struct code *code, int number, uintptr_t function)
{
    const uint8_t lea[] = {0x48 | (number & 8) >> 1, 0x8d, (number & 7) << 3 | 5};
    bool found = false;
    for (uintptr_t at = code->start; at + 7 <= code->end; at++) {
        if (memcmp(bytes_at(code, at), lea, sizeof lea) != 0)
            continue;
        uintptr_t value = target_of(bytes_at(code, at), at, 7);
        if (value != function && function_extent(value).start)
            return false;
        found |= value == function;
    }
    return found;
}

/* Whether the function's address is loaded, and only an epilogue lies between that and the jump. */
static bool is_given(const struct code *code, uintptr_t jump, uintptr_t function)
{
    uintptr_t value, load = last_load(code, jump, EPILOGUE_REACH, &value);
    if (load && is_epilogue(code, load + argument_load(code, load, &(uintptr_t){0}), jump))
        return value == function;
    /* Only in a short clone: a longer one may reload the register from its stack. */
    for (uintptr_t at = code->start; jump - code->start <= EPILOGUE_REACH && at + 3 <= jump; at++) {
        int source = argument_source(bytes_at(code, at));
        if (source >= 0 && is_epilogue(code, at + 3, jump))
            return is_kept_in(code, source, function);
    }
    return false;
}

long patch_exit_jumps(uintptr_t function, uintptr_t inside)
{
    struct extent extent = function_extent(inside);
    struct code code;
    if (!extent.start || (extent.start != function && extent.end - extent.start > NEARBY))
        return 0;
    long result = code_open(&code, extent);
    /* The function's address may start the PLT, whose jump to the hook serves every function. */
    if (result > 0 && plt_slot(&code, extent.start))
        result = 0;
    for (uintptr_t at = code.start; result > 0 && at + 5 <= code.end; at++) {
        if (!transfer_length(&code, at, (uintptr_t)__cyg_profile_func_exit, true))
            continue;
        /* In a clone, or where it is inlined, only the argument tells whose exit this is. */
        bool ours = (extent.start == function || is_given(&code, at, function)) &&
                    !is_shared(&code, at, function);
        long failure = ours ? poke(&code, at, RETURN) : 0;
        result = failure < 0 ? failure : result;
    }
    code_close(&code);
    return result;
}

/* The neighbours too, as far as the program's code is known to go: a jump may come from one. */
static struct extent around(uintptr_t site)
{
    struct extent extent = function_extent(site - 1);
    uintptr_t start = (site - 6) & ~(PAGE - 1UL), end = ((site - 1) | (PAGE - 1UL)) + 1;
    while (site - start < NEARBY && extent.start && start > extent.start)
        start -= PAGE;
    while (end - site < NEARBY && end < extent.end)
        end += PAGE;
    start -= site - start < PAGE / 2 && system_can_read((const uintptr_t *)start - 1) ? PAGE : 0;
    end += end - site < PAGE / 2 && system_can_read((const uintptr_t *)end) ? PAGE : 0;
    return (struct extent){start, end};
}

long patch_call(uintptr_t function, uintptr_t site, bool is_exit)
{
    uintptr_t hook = (uintptr_t)(is_exit ? __cyg_profile_func_exit : __cyg_profile_func_enter);
    struct code code;
    long result = code_open(&code, around(site));
    for (size_t length = 5; length <= 6 && result > 0 && site - length >= code.start; length++) {
        uintptr_t call = site - length;
        if (transfer_length(&code, call, hook, false) == length &&
            !is_shared(&code, call, function))
            result = poke(&code, call, length == 5 ? TEST_IMMEDIATE : TEST_MEMORY);
    }
    code_close(&code);
    /* A clone's jumps are not found from the function's address, but its entry hook comes early. */
    bool may_be_clone =
        !is_exit && result == 0 && site - function_extent(site).start < EPILOGUE_REACH * 2;
    return may_be_clone ? patch_exit_jumps(function, site) : result;
}
#else
long patch_call(uintptr_t function, uintptr_t site, bool is_exit)
{
    (void)is_exit;
    return patch_exit_jumps(function, site);
}

long patch_exit_jumps(uintptr_t function, uintptr_t inside)
{
    (void)function, (void)inside;
    return -ENOTSUP;
}
#endif
