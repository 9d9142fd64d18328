#include "shim/process/finish.h"

#include "format/control.h"
#include "format/ending.h"
#include "shim/core/cpu_account.h"
#include "shim/core/feature.h"
#include "shim/core/recycle.h"
#include "shim/core/thread_registry.h"
#include "shim/file/launcher.h"
#include "shim/file/output.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/command.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"
#include "shim/os/task.h"
#include "shim/process/other_threads.h"
#include "shim/process/process.h"
#include "shim/process/seal.h"

static void read_final_cpu(const struct live_tree *tree, struct live_tree *copy)
{
    if (tree->state == LIVE_TREE_ACTIVE) {
        uint64_t cpu_ns = clock_thread_cpu_ns(tree->tid);
        copy->final = (struct live_cpu_reading){cpu_ns ? clock_ticks() : 0, cpu_ns};
    }
}

void finish_tree(const struct live_tree *tree, struct live_tree *copy)
{
    read_final_cpu(tree, copy);
    if (!tree->is_fiber && tree->state <= LIVE_TREE_SUSPENDED)
        thread_registry_read_name(tree->tid, copy);
}

static bool has_figures(const struct live_tree *tree)
{
    for (const struct live_node *node = tree->root; node; node = LOAD(node->next))
        if (node->calls || node->samples || node->amounts || node->record_count ||
            (node->parent && node->self_ticks))
            return true;
    return tree->timeline || tree->sampling;
}

static bool recorded_anything(void)
{
    for (const struct live_tree *tree = arena_first(LIVE_TREES); tree; tree = tree->next)
        if (has_figures(tree))
            return true;
    return false;
}

static void set_ending(enum ending_kind kind, int status)
{
    arena->process.end_code = status & 0xff;
    PUBLISH(arena->process.ending, kind);
}

/* The pid differs in a vfork child. */
static bool owns_profile(void)
{
    return process_has_profile() && arena->process.pid == SYS(SYS_getpid);
}

static void end_recording(int status)
{
    /* Other threads run on until the process is gone, but their figures stand still. */
    process_command(CONTROL_STOP);
    thread_mute();
    struct live_process *process = &arena->process;
    process->ended_ticks = clock_ticks();
    clock_refine(process, process->ended_ticks);
    thread_registry_reap();
    for (struct live_tree *tree = arena_first(LIVE_TREES); tree; tree = tree->next)
        finish_tree(tree, tree);
    process->peak_rss_bytes = peak_rss_bytes();
    set_ending(ENDING_EXIT, status);
    PUBLISH(process->state, LIVE_PROCESS_EXITED);
}

static bool is_talkative(void)
{
    return !settings.options.quiet && stderr_is_terminal();
}

static void seal_at_exit(void)
{
    if (command_is_unsafe()) {
        if (is_talkative())
            say("wrote ", output_path(),
                ", unsealed, as the program has set a seccomp filter: "
                "run `treeprof seal` on it before you rebuild");
        return;
    }
    uint64_t mask = signals_block();
    other_threads_suspend();
    long result = seal_file(output_path());
    other_threads_resume();
    signals_restore(mask);
    if (!is_talkative())
        return;
    if (result < 0)
        say("can't start the treeprof command: ", describe_error(result), NULL);
    say("wrote ", output_path(),
        result ? ", unsealed: run `treeprof seal` on it before you rebuild" : NULL);
}

void finish_profile(int status)
{
    if (!owns_profile())
        return;
    FEATURES(process_finishing);
    end_recording(status);
    if (launcher_will_seal())
        return;
    if (!output_is_in_place()) {
        if (is_talkative())
            say(output_path(), " was removed, or is out of reach, so it is not sealed", NULL);
    } else if (recorded_anything()) {
        output_keep();
        seal_at_exit();
    } else {
        output_discard();
    }
}

/* Reads only clocks that the hooks read too: a sandbox may forbid everything else. */
static void note_sudden_end(enum ending_kind kind, int status)
{
    if (arena->process.mode != MODE_COUNT) {
        for (struct live_tree *tree = arena_first(LIVE_TREES); tree; tree = tree->next)
            read_final_cpu(tree, tree);
        if (!arena->process.control.stopped)
            arena->process.cpu.latest = cpu_account_read();
    }
    arena->process.ended_ticks = clock_ticks();
    set_ending(kind, status);
}

void finish_at_direct_exit(int status)
{
    if (!owns_profile() || arena->process.state != LIVE_PROCESS_RUNNING)
        return;
    note_sudden_end(ENDING_DIRECT_EXIT, status);
    if (!output_may_have_backup())
        return;
    if (recorded_anything())
        output_keep();
    else if (output_is_in_place() && !launcher_will_seal())
        output_discard();
}

void finish_before_exec(void)
{
    if (owns_profile() && arena->process.state == LIVE_PROCESS_RUNNING)
        note_sudden_end(ENDING_EXEC, 0);
}

void finish_cancel_exec(void)
{
    if (!owns_profile() || arena->process.ending != ENDING_EXEC)
        return;
    set_ending(ENDING_UNKNOWN, 0);
    for (struct live_tree *tree = arena_first(LIVE_TREES); tree; tree = tree->next)
        tree->final.ticks = 0;
}
