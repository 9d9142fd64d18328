/* Adaptive mode: functions that are both hot and tiny are retired, and their hooks switched off. */
#ifndef SHIM_CORE_ADAPTIVE_ADAPTIVE_H
#define SHIM_CORE_ADAPTIVE_ADAPTIVE_H

#include "shim/core/adaptive/table.h"
#include "shim/core/thread.h"

enum {
    ADAPTIVE_WINDOW_CALLS = 1024
};

enum function_state {
    FUNCTION_RETIRED = 1,
    FUNCTION_PROTECTED
};

/* A site's value is the function that it was called for, with these. */
#define SITE_PATCH_TRIED (1ULL << 63) /* It can't be switched off, or has been. */
#define SITE_SHARED (1ULL << 62)      /* It serves several functions. */

/* NULL in other modes. They outlive a fork, as the changed code does. */
extern HIDDEN struct table *adaptive_functions, *adaptive_sites;

static inline bool adaptive_is_on(void)
{
    return adaptive_functions;
}

enum verdict {
    VERDICT_RECORD,
    VERDICT_SKIP,
    VERDICT_ASK
};

/* Called inside a hook, so that a thread sees either the retirement or, later, its epoch. */
ALWAYS_INLINE enum verdict adaptive_verdict(uintptr_t function, uintptr_t site)
{
    uint64_t seen = table_get(adaptive_sites, site);
    if (unlikely((seen & ~SITE_PATCH_TRIED) != function && !(seen & SITE_SHARED)))
        return VERDICT_ASK;
    if (likely(table_get(adaptive_functions, function) != FUNCTION_RETIRED))
        return VERDICT_RECORD;
    return seen & SITE_PATCH_TRIED ? VERDICT_SKIP : VERDICT_ASK;
}

/* An exit hook that was reached by a jump returns to the function's caller, which is no site. */
ALWAYS_INLINE uintptr_t adaptive_exit_site(uintptr_t function, uintptr_t call_site, uintptr_t pc)
{
    return pc == call_site ? function : pc;
}

static inline bool adaptive_is_due(const struct live_node *node)
{
    return node->calls % ADAPTIVE_WINDOW_CALLS == 0;
}

void adaptive_start(void); /* With each new profile. */
/* The slow side of adaptive_verdict. True if the function is retired. */
bool adaptive_skips(struct thread *thread, uintptr_t function, uintptr_t site, bool is_exit);
/* When a call has ended and adaptive_is_due. node->window_ticks holds the window's total time. */
void adaptive_consider(struct thread *thread, struct live_node *node);
/* Keeps the function that runs now from being retired. */
void adaptive_protect(const struct track *track);
/* An exit without an entry: a switched-off site may have been this function's too. */
void adaptive_mark_count_inexact(struct thread *thread, uintptr_t function);
/* Takes retired functions off the frame stack: their exits may never come. True if it had any. */
bool adaptive_forget_retired(struct track *track);
void adaptive_forget_module(const struct live_module *module);
/* In a forked child, which has no record of the modules that only its parent used. */
void adaptive_forget_unloaded(void);

#endif
