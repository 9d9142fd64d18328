/* Unwind rules: how to get from the registers at one instruction to those of the caller. */
#ifndef SHIM_CORE_UNWIND_RULE_H
#define SHIM_CORE_UNWIND_RULE_H

#include "shim/core/modules.h"
#include "shim/core/unwind/peek.h"
#include "shim/os/machine.h"

/* Bases of a term, besides the registers of enum register_name. */
enum {
    BASE_CALLER_SP = REGISTER_COUNT,
    BASE_UNKNOWN
};

/* base + offset, or the word at that address. */
struct term {
    int32_t offset : 28;
    uint32_t base : 3;
    uint32_t loaded : 1;
};

enum rule_kind {
    RULE_NONE, /* The code has no unwind data. */
    RULE_CALL,
    RULE_SIGNAL, /* The next frame was interrupted, so its pc is not a return address. */
    RULE_OUTERMOST
};

enum code_owner {
    OWNER_PROGRAM,
    OWNER_RUNTIME, /* libc or the loader. */
    OWNER_PROFILER
};

struct rule {
    struct term caller[REGISTER_COUNT];
    struct live_module *module; /* NULL for generated code. */
    uint32_t into_function;     /* How far the instruction is from the function's start. */
    uint8_t kind, owner;
    bool lands_exceptions; /* It does so by overwriting the caller's registers in its frame. */
    bool is_plain; /* A call's frame of fixed size, which holds each register that it saves. */
};

enum {
    RULE_CACHE_BITS = 13
};

/* Reading unwind data takes microseconds and several system calls a frame; this, nanoseconds. */
struct cached_rule {
    _Alignas(64) uint64_t sequence; /* Odd during a write. */
    uintptr_t pc;
    uint64_t modules_version;
    struct rule rule;
};

extern HIDDEN struct cached_rule *rule_cache;

/* With each new profile file. False without memory. */
bool rules_start(void);
/* The general cases of the two below, whose inline parts every allocation may run ten times. */
struct rule rule_read(uintptr_t pc, struct peeker *peeker);
bool rule_evaluate(struct rule rule, struct registers *registers, struct peeker *peeker);

ALWAYS_INLINE struct cached_rule *rule_slot(uintptr_t pc)
{
    return &rule_cache[pc * 0x9e3779b97f4a7c15 >> (64 - RULE_CACHE_BITS)];
}

/* Safe in a signal handler. */
ALWAYS_INLINE struct rule rule_at(uintptr_t pc, struct peeker *peeker)
{
    const struct cached_rule *slot = rule_slot(pc);
    uint64_t sequence = LOAD(slot->sequence);
    if (likely(sequence % 2 == 0 && slot->pc == pc && slot->modules_version == modules_version() &&
               !modules_unloading())) {
        struct rule rule = slot->rule;
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (likely(sequence == LOAD(slot->sequence)))
            return rule;
    }
    return rule_read(pc, peeker);
}

ALWAYS_INLINE uintptr_t without_signature(uintptr_t return_address)
{
#if defined(__aarch64__)
    return return_address & ((1ULL << 48) - 1); /* Pointer authentication signs the top bits. */
#else
    return return_address;
#endif
}

/* Replaces the registers with the caller's. False if that can't be done. */
ALWAYS_INLINE bool rule_apply(const struct rule *rule, struct registers *registers,
                              struct peeker *peeker)
{
    uintptr_t *value = registers->value, sp = value[REGISTER_SP];
    uintptr_t caller_sp = sp + (uintptr_t)rule->caller[REGISTER_SP].offset;
    if (unlikely(!rule->is_plain || !peek_is_safe(peeker, sp) ||
                 !peek_is_safe(peeker, caller_sp - sizeof sp)))
        return rule_evaluate(*rule, registers, peeker);
#pragma GCC unroll 4
    for (int name = 0; name < REGISTER_COUNT; name++)
        if (name != REGISTER_SP && rule->caller[name].loaded)
            value[name] = *(const uintptr_t *)(sp + (uintptr_t)rule->caller[name].offset);
    value[REGISTER_PC] = without_signature(value[REGISTER_PC]);
    value[REGISTER_SP] = caller_sp;
    return true;
}

#endif
