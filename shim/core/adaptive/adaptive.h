/*
 * Adaptive mode: a function whose hooks cost a real share of the run is retired, and they are
 * switched off. docs/architecture.md explains the parts.
 */
#ifndef SHIM_CORE_ADAPTIVE_ADAPTIVE_H
#define SHIM_CORE_ADAPTIVE_ADAPTIVE_H

#include "shim/core/adaptive/table.h"
#include "shim/core/frames.h"

/* A function's state holds these, and above them the offset of its own entry hook, once seen. */
enum function_flag {
    FUNCTION_RETIRED = 1,
    FUNCTION_COUNTED = 2,   /* Retired, and its entries go to counts.h. */
    FUNCTION_KEPT = 4,      /* Never to be retired. */
    FUNCTION_INLINED = 8,   /* Its entry hook has been called from other code than its own. */
    FUNCTION_HIDES = 16,    /* Its machine code holds inlined copies of retired functions. */
    FUNCTION_EXAMINED = 32, /* Its code has been searched for calls that block. */
    FUNCTION_ENTRY_SHIFT = 8
};

/* A site is where a hook returns to. Its state is the function that it serves, with these. */
#define SITE_PATCH_TRIED (1ULL << 63) /* It has been changed, or can't be. */
#define SITE_SHARED (1ULL << 62)      /* It serves several functions. */
#define SITE_INLINED (1ULL << 61)     /* An entry, in another function's machine code. */
#define SITE_FLAGS (SITE_PATCH_TRIED | SITE_SHARED | SITE_INLINED)

/* A module's state counts its entry sites, of both sorts. */
#define MODULE_OWN_SITE 1ULL
#define MODULE_INLINED_SITE (1ULL << 24)
#define MODULE_SEARCHED (1ULL << 63) /* For the functions that --keep names. */

struct adaptive {
    uint64_t retirements;
    bool has_retired_a_root; /* A function with no instrumented caller. */
    uint64_t call_ticks;     /* What the two hooks of a call cost on the fast path. */
    struct address_table functions, sites;
    struct address_table homes; /* From a return address to the machine function that it lies in. */
    struct address_table scores;  /* Of functions, for budget.c. */
    struct address_table modules; /* By their start. */
};

/* NULL in other modes. It outlives a fork, as the changed code does. */
extern HIDDEN struct adaptive *adaptive;

static inline bool adaptive_is_on(void)
{
    return adaptive;
}

/* Whether some functions may be running that have no frame. */
static inline bool adaptive_has_retired(void)
{
    return unlikely(adaptive) && __atomic_load_n(&adaptive->retirements, __ATOMIC_RELAXED);
}

static inline uint64_t function_state(uintptr_t function)
{
    return table_get(&adaptive->functions, function);
}

/* Whether the code at a return address is known to belong to the top frame's function. */
ALWAYS_INLINE bool adaptive_is_top_frames_code(uintptr_t pc)
{
    uint64_t state = function_state(table_get(&adaptive->homes, pc));
    return state >> FUNCTION_ENTRY_SHIFT && !(state & (FUNCTION_RETIRED | FUNCTION_HIDES));
}

enum verdict {
    VERDICT_RECORD,
    VERDICT_COUNT,
    VERDICT_SKIP,
    VERDICT_ASK /* The slow path must decide. */
};

/* Call inside a hook: the thread then sees either the retirement or, later, its epoch. */
ALWAYS_INLINE enum verdict adaptive_verdict(uintptr_t function, uint64_t site_state)
{
    if (unlikely((site_state & ~SITE_FLAGS) != function && !(site_state & SITE_SHARED)))
        return VERDICT_ASK;
    uint64_t state = function_state(function);
    if (likely(!(state & FUNCTION_RETIRED)))
        return VERDICT_RECORD;
    if (!(site_state & SITE_PATCH_TRIED))
        return VERDICT_ASK;
    return state & FUNCTION_COUNTED ? VERDICT_COUNT : VERDICT_SKIP;
}

/* Where the caller's code is: an inlined function's hook is called from that itself. */
ALWAYS_INLINE uintptr_t adaptive_callers_pc(uint64_t site_state, struct origin origin)
{
    return site_state & SITE_INLINED ? origin.pc : origin.call_site;
}

ALWAYS_INLINE enum verdict adaptive_entry_verdict(uintptr_t function, struct origin origin)
{
    uint64_t site_state = table_get(&adaptive->sites, origin.pc);
    enum verdict verdict = adaptive_verdict(function, site_state);
    if (verdict == VERDICT_RECORD && adaptive_has_retired() &&
        !adaptive_is_top_frames_code(adaptive_callers_pc(site_state, origin)))
        return VERDICT_ASK;
    return verdict;
}

/* An exit hook that was reached by a jump returns to the function's caller, which is no site. */
ALWAYS_INLINE uintptr_t adaptive_exit_site(uintptr_t function, uintptr_t call_site, uintptr_t pc)
{
    return pc == call_site ? function : pc;
}

ALWAYS_INLINE enum verdict adaptive_exit_verdict(uintptr_t function, uintptr_t call_site,
                                                 uintptr_t pc)
{
    uintptr_t site = adaptive_exit_site(function, call_site, pc);
    uint64_t site_state = table_get(&adaptive->sites, site);
    /* Spares the exits that could not be switched off a second lookup. */
    if (site_state == (function | SITE_PATCH_TRIED))
        return VERDICT_SKIP;
    return adaptive_verdict(function, site_state);
}

void adaptive_start(void); /* With each new profile. */
void adaptive_thread_started(struct thread *thread);
/* The slow side of the verdicts. True if the function is retired: the event is then dealt with. */
bool adaptive_skips_entry(struct thread *thread, uintptr_t function, uintptr_t site);
bool adaptive_skips_exit(struct thread *thread, uintptr_t function, uintptr_t site);
/* Retires a function node's function, on all paths and threads, unless it is to be kept. */
void adaptive_retire(struct live_node *node);
/* Returns the state before. FUNCTION_KEPT if the table is full. */
uint64_t adaptive_add_flags(uintptr_t function, uint64_t flags);
/* Tells readers, through one of its nodes, how this function was retired. */
void adaptive_flag_node(struct live_node *node, uint64_t state);
/*
 * Gives each retired function that is no longer counted a node in this tree. Readers show inlined
 * callers only if some node says that they were retired, and that node may be in a tree they lack.
 */
void adaptive_list_uncounted(struct track *track);
/* Keeps the function that runs now from being retired. */
void adaptive_protect(const struct track *track);
/* An exit without an entry: a switched-off site may have been this function's too. */
void adaptive_mark_count_inexact(struct thread *thread, uintptr_t function);

/* The start of the machine function around a return address, or 0. Fills `homes`. */
uintptr_t adaptive_home(uintptr_t pc);

enum module_build {
    MODULE_WITHOUT_HOOKS, /* So far. */
    MODULE_LEAN,          /* Its hooks were added after inlining. */
    MODULE_WITH_INLINED_HOOKS
};

enum module_build adaptive_module_build(const struct live_module *module);

/* Takes retired functions off the frame stack: their exits may never come. True if it had any. */
bool adaptive_forget_retired(struct track *track);
void adaptive_forget_module(const struct live_module *module);
/* In a forked child, which has no record of the modules that only its parent used. */
void adaptive_forget_unloaded(void);

#endif
