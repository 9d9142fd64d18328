/* Unwind rules: how to get from the registers at one instruction to those of the caller. */
#ifndef SHIM_CORE_UNWIND_RULE_H
#define SHIM_CORE_UNWIND_RULE_H

#include "format/live.h"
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
};

/* With each new profile file. False without memory. */
bool rules_start(void);
/* Safe in a signal handler. */
struct rule rule_at(uintptr_t pc, struct peeker *peeker);
/* Replaces the registers with the caller's. False if that can't be done. */
bool rule_apply(const struct rule *rule, struct registers *registers, struct peeker *peeker);

#endif
