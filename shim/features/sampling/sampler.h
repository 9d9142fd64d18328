/* What the sampler keeps for each thread. */
#ifndef SHIM_FEATURES_SAMPLING_SAMPLER_H
#define SHIM_FEATURES_SAMPLING_SAMPLER_H

#include "format/sampling.h"
#include "shim/core/thread.h"
#include "shim/features/sampling/off_cpu.h"
#include "shim/features/sampling/perf_clock.h"
#include "shim/features/sampling/stack.h"

enum {
    HANDLER_STACK_SIZE = 48 * 1024,
    NO_TIMER = -1
};

/* The watcher's state for one thread. */
struct watch {
    uint32_t lock;         /* Held by the watcher while it polls, and by the thread as it ends. */
    struct thread *thread; /* NULL unless it is being watched. */
    uint64_t cpu_ns;       /* At the last poll. */
    struct live_blocked *blocked_in; /* Where it was last seen blocked, or NULL. */
    bool was_blocked;                /* At the last poll, and so still if it has not run since. */
    bool lacks_stack;                /* The last poll came during a dlclose. */
    struct off_cpu off_cpu;
    /* In the watcher's own descriptor table, and the thread that it is about, or 0. */
    int syscall_file;
    uint32_t syscall_tid;
};

/* Never freed: a later thread takes it over. */
struct sampler {
    _Alignas(16) char handler_stack[HANDLER_STACK_SIZE];
    struct sampler *next;
    uint32_t tid; /* 0 while it is free. */
    int timer;
    struct perf_clock perf_clock;
    bool perf_was_refused;
    uint64_t user_ns_at_tick;       /* The thread's user time at the last tick. */
    uint64_t handler_ended_at;      /* In ticks of our own clock. */
    uint64_t started_cpu_ns;        /* The thread's CPU clock when the timer started. */
    uint64_t sampled_cpu_ns;        /* How far on that clock the samples reach. */
    struct live_node *last_sampled; /* In the thread's own tree, or NULL. */
    uint64_t interrupted_cpu_ns;    /* That clock at the last interrupt. */
    uint64_t sample_ns;             /* What the sample in progress stands for, or 0. */
    /* The commands that the backlog of system time has been settled for. */
    uint64_t resets_seen;
    uint64_t seen_at; /* On the recording clock. */
    bool was_stopped;
    bool is_flushed; /* Since the last sample: the backlog is all from after the next command. */
    uint32_t signal_losses_seen;
    uint64_t allocations_to_skip;
    struct watch watch;
    struct sample_stack stack;
};

extern THREAD_LOCAL struct sampler *this_sampler;

/* The calling thread's, which it gets now if it has none. NULL without memory. */
struct sampler *sampler_claim(void);
void sampler_release(void);
struct sampler *samplers_first(void);
/* In a forked child: frees those of the parent's threads, whose timers are gone. */
void samplers_forget_parent(void);

#endif
