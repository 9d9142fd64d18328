/* How the shim and `treeprof ctl` give start, stop and reset, and how readers learn of them. */
#ifndef FORMAT_CONTROL_H
#define FORMAT_CONTROL_H

#include "format/live.h"

#include <stdbool.h>

enum control_order {
    CONTROL_START,
    CONTROL_STOP,
    CONTROL_RESET
};

/* The low bits of an epoch never change: the shim keeps its fast path there. */
enum {
    CONTROL_EPOCH_STEP = 256
};

/* The recording clock stands still while recording is stopped. */
static inline uint64_t control_recording_time(const struct live_control *control, uint64_t ticks)
{
    bool frozen = control->stopped && ticks > control->stopped_at;
    return (frozen ? control->stopped_at : ticks) - control->stopped_ticks;
}

/* How many of the ticks from the tree's last event until `now` count. */
static inline uint64_t control_recorded_since(const struct live_control *control,
                                              const struct live_tree *tree, uint64_t now)
{
    uint64_t from = tree->last_ticks - tree->stopped_ticks_seen;
    if (tree->resets_seen != control->resets && from < control->reset_at)
        from = control->reset_at;
    uint64_t until = control_recording_time(control, now);
    return until > from ? until - from : 0;
}

/* Sends every thread through its slow path once. */
static inline void control_announce(struct live_control *control)
{
    __atomic_fetch_add(&control->epoch, CONTROL_EPOCH_STEP, __ATOMIC_SEQ_CST);
}

/* False if a writer is at work. It will change the epoch when it is done. */
static inline bool control_try_read(const struct live_control *control, struct live_control *copy)
{
    uint64_t sequence = __atomic_load_n(&control->sequence, __ATOMIC_ACQUIRE);
    *copy = *control;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return sequence % 2 == 0 && sequence == __atomic_load_n(&control->sequence, __ATOMIC_RELAXED);
}

typedef void control_sleep(uint64_t ns);

/* Waits briefly for a writer. If that was killed halfway, the copy is what it left. */
static inline void control_read(const struct live_control *control, struct live_control *copy,
                                control_sleep *sleep_ns)
{
    for (int tries = 0; !control_try_read(control, copy) && tries < 100; tries++)
        sleep_ns(10000);
}

/* Needs signals blocked. After about a second, the holder is taken to have been killed. */
static inline void control_lock(struct live_control *control, control_sleep *sleep_ns)
{
    for (int tries = 0;
         __atomic_fetch_or(&control->sequence, 1, __ATOMIC_ACQ_REL) % 2 && tries < 10000; tries++)
        sleep_ns(50000);
}

static inline void control_unlock(struct live_control *control)
{
    __atomic_store_n(&control->sequence, (control->sequence | 1) + 1, __ATOMIC_RELEASE);
    control_announce(control);
}

/* Needs the lock, and releases it. */
static inline void control_apply(struct live_control *control, enum control_order order,
                                 uint64_t now)
{
    if (order == CONTROL_START && control->stopped) {
        control->stopped_ticks += now > control->stopped_at ? now - control->stopped_at : 0;
        control->stopped = 0;
    } else if (order == CONTROL_STOP && !control->stopped) {
        control->stopped_at = now;
        control->stopped = 1;
    } else if (order == CONTROL_RESET) {
        control->reset_at = control_recording_time(control, now);
        control->resets++;
    }
    control_unlock(control);
}

/* Needs the lock. Call it before the order is applied, with the process's CPU time. */
static inline void control_account_cpu(struct live_process *process, enum control_order order,
                                       struct cpu_time now)
{
    struct cpu_account *account = &process->cpu;
    if (process->control.stopped)
        cpu_account_skip(account, now);
    account->latest = now;
    if (order == CONTROL_RESET)
        account->excluded = now;
    account->is_known = now.total_ns && (account->is_known || order == CONTROL_RESET);
}

/* As control_apply. A reset also clears the counts that belong to no thread. */
static inline void control_command(struct live_process *process, enum control_order order,
                                   uint64_t now)
{
    for (int what = 0; order == CONTROL_RESET && what < LIVE_DROPPED_ROOM; what++)
        __atomic_store_n(&process->dropped[what], 0, __ATOMIC_RELAXED);
    control_apply(&process->control, order, now);
}

#endif
