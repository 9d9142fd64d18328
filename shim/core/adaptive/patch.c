#include "shim/core/adaptive/patch.h"

#include <errno.h>

#if defined(__x86_64__)
#include "shim/core/adaptive/stub.h"
#include "shim/core/compiler_hooks.h"
#include "shim/os/text.h"

enum {
    SHORT_JUMP = 0xeb,
    /* Of the calls' lengths, and they change only the flags, which no call preserves. */
    TEST_IMMEDIATE = 0xa9,
    TEST_MEMORY = 0x85,
    RETURN = 0xc3,

    ARGUMENT_REACH = 24, /* How far before its call an argument is loaded. */
    EPILOGUE_REACH = 96,
    NEARBY = 16384,
    PAGE = MIN_PAGE_SIZE,
};

static long poke(const struct code *code, uintptr_t address, uint8_t byte)
{
    return code_write(code, address, &byte, 1);
}

/* The hook itself, or a PLT entry that is bound to it. */
static bool leads_to(const struct code *code, uintptr_t target, uintptr_t hook)
{
    if (target == hook)
        return true;
    uintptr_t slot = code_plt_slot(code, target);
    return slot && code_word(code, slot) == hook;
}

/* The length of the call or jump to the hook that starts here, or 0. */
static size_t transfer_length(const struct code *code, uintptr_t address, uintptr_t hook,
                              bool is_jump)
{
    const uint8_t *bytes = code_at(code, address);
    uintptr_t target = code_target(bytes, address, 5);
    if (bytes[0] == (is_jump ? OPCODE_JUMP : OPCODE_CALL))
        return leads_to(code, target, hook) ? 5 : 0;
    bool indirect =
        bytes[0] == OPCODE_INDIRECT && bytes[1] == (is_jump ? JUMP_VIA_RIP : CALL_VIA_RIP);
    return indirect && code_word(code, code_target(bytes, address, 6)) == hook ? 6 : 0;
}

/* The length of an instruction here that loads an address as the first argument, or 0. */
static size_t argument_load(const struct code *code, uintptr_t address, uintptr_t *value)
{
    const uint8_t *bytes = code_at(code, address);
    if (bytes[0] == 0x48 && (bytes[1] == 0x8d || bytes[1] == 0x8b) && bytes[2] == 0x3d) {
        *value = code_target(bytes, address, 7); /* lea or mov n(%rip), %rdi */
        return 7;
    }
    *value = code_target(bytes, 0, 5) - 5; /* mov $n, %edi */
    return bytes[0] == 0xbf ? 5 : 0;
}

static uintptr_t loaded_value(const struct code *code, uintptr_t address, uintptr_t value)
{
    return code_at(code, address)[1] == 0x8b && code_at(code, address)[0] == 0x48
               ? code_word(code, value)
               : value;
}

static uintptr_t jump_target(const struct code *code, uintptr_t address)
{
    const uint8_t *bytes = code_at(code, address);
    if (bytes[0] == SHORT_JUMP || (bytes[0] & 0xf0) == 0x70)
        return address + 2 + (int8_t)bytes[1];
    if (bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80)
        return code_target(bytes, address, 6);
    return bytes[0] == OPCODE_JUMP ? code_target(bytes, address, 5) : 0;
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

/* Rules out nearly every byte without a branch on its value, which would be mispredicted. */
static bool may_jump_near(const struct code *code, uintptr_t at, uintptr_t call)
{
    const uintptr_t reach = 192; /* More than a short jump's. */
    const uint8_t *bytes = code_at(code, at);
    return at - call + reach < 2 * reach || call - code_target(bytes, at, 5) < reach ||
           call - code_target(bytes, at, 6) < reach;
}

/* Whether code that has loaded another function's address goes on into this same call. */
static bool is_shared(const struct code *code, uintptr_t call, uintptr_t function)
{
    uintptr_t value, load = last_load(code, call, ARGUMENT_REACH, &value);
    if (load && value != function && load + argument_load(code, load, &value) == call)
        return true;
    uintptr_t joins_after = load ? load : call - ARGUMENT_REACH / 2;
    for (uintptr_t at = code->start; at < code->end; at++) {
        uintptr_t target = may_jump_near(code, at, call) ? jump_target(code, at) : 0;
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
        length = epilogue_length(code_at(code, at));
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
        if (memcmp(code_at(code, at), lea, sizeof lea) != 0)
            continue;
        uintptr_t value = code_target(code_at(code, at), at, 7);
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
        int source = argument_source(code_at(code, at));
        if (source >= 0 && is_epilogue(code, at + 3, jump))
            return is_kept_in(code, source, function);
    }
    return false;
}

/* Turns the jumps to the exit hook, in the code around `inside`, into returns. */
static long patch_exit_jumps(uintptr_t function, uintptr_t inside)
{
    struct extent extent = function_extent(inside);
    struct code code;
    if (!extent.start || (extent.start != function && extent.end - extent.start > NEARBY))
        return 0;
    long result = code_open(&code, extent);
    /* The function's address may start the PLT, whose jump to the hook serves every function. */
    if (result > 0 && code_plt_slot(&code, extent.start))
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

static long redirect(const struct code *code, uintptr_t call, size_t length)
{
    uintptr_t site = call + length;
    uintptr_t stub = stub_for(code, code_target(code_at(code, call), call, length), length == 6);
    intptr_t displacement = (intptr_t)(stub - site);
    if (!stub || displacement != (int32_t)displacement)
        return 0;
    return poke(code, site - 1, (uint8_t)(displacement >> STUB_STEP_BITS));
}

static struct extent to_search(uintptr_t function, uintptr_t site, enum patch_kind kind)
{
    /* The stub tells functions apart, so a shared call does no harm. */
    if (kind == PATCH_COUNT_ENTRY)
        return (struct extent){site - 6, site};
    struct extent own = function_extent(site - 1);
    return kind == PATCH_REMOVE_OWN_EXIT && own.start == function ? own : around(site);
}

long patch_site(uintptr_t function, uintptr_t site, enum patch_kind kind)
{
    if (site == function)
        return patch_exit_jumps(function, function);
    bool is_exit = kind >= PATCH_REMOVE_EXIT;
    uintptr_t hook = (uintptr_t)(is_exit ? __cyg_profile_func_exit : __cyg_profile_func_enter);
    struct code code;
    long result = code_open(&code, to_search(function, site, kind));
    for (size_t length = 5; length <= 6 && result > 0 && site - length >= code.start; length++) {
        uintptr_t call = site - length;
        if (transfer_length(&code, call, hook, false) != length)
            continue;
        if (kind == PATCH_COUNT_ENTRY)
            result = redirect(&code, call, length);
        else if (!is_shared(&code, call, function))
            result = poke(&code, call, length == 5 ? TEST_IMMEDIATE : TEST_MEMORY);
    }
    code_close(&code);
    /* A clone's jumps are not found from the function's address, but its entry hook comes early. */
    bool may_be_clone = kind == PATCH_REMOVE_ENTRY && result == 0 &&
                        site - function_extent(site).start < EPILOGUE_REACH * 2;
    return may_be_clone ? patch_exit_jumps(function, site) : result;
}
#else
long patch_site(uintptr_t function, uintptr_t site, enum patch_kind kind)
{
    (void)function, (void)site, (void)kind;
    return -ENOTSUP;
}
#endif
