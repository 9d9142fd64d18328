#include "shim/process/finish.h"

#include "format/control.h"
#include "shim/core/feature.h"
#include "shim/core/recycle.h"
#include "shim/core/thread_registry.h"
#include "shim/file/output.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"
#include "shim/process/other_threads.h"
#include "shim/process/process.h"
#include "shim/process/seal.h"

#include <fcntl.h>
#include <sys/resource.h>

void finish_tree(const struct live_tree *tree, struct live_tree *copy)
{
    if (tree->state == LIVE_TREE_ACTIVE) {
        uint64_t cpu_ns = clock_thread_cpu_ns(tree->tid);
        copy->final = (struct live_cpu_reading){cpu_ns ? clock_ticks() : 0, cpu_ns};
    }
    if (!tree->is_fiber && tree->state <= LIVE_TREE_SUSPENDED)
        thread_registry_read_name(tree->tid, copy);
}

/* Not ru_maxrss alone, which keeps the peak of whatever ran here before exec. */
uint64_t peak_rss_bytes(void)
{
    char status[2048];
    system_read_file("/proc/self/status", status, sizeof status);
    for (const char *at = status; *at; at++) {
        const char *value = text_after(at, "VmHWM:");
        while (value && (*value == ' ' || *value == '\t'))
            value++;
        if (value)
            return text_read_number(&value, 10) * 1024;
    }
    struct rusage usage = {0};
    SYS(SYS_getrusage, RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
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

static void end_recording(void)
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
    PUBLISH(process->state, LIVE_PROCESS_EXITED);
}

void finish_profile(void)
{
    /* The pid differs in a vfork child that calls exit. */
    if (!process_has_profile() || arena->process.pid != SYS(SYS_getpid))
        return;
    FEATURES(process_finishing);
    end_recording();
    if (!output_is_in_place() || seal_is_launchers_job())
        return;
    if (!recorded_anything()) {
        SYS(SYS_unlinkat, AT_FDCWD, output_path(), 0);
        return;
    }
    uint64_t mask = signals_block();
    other_threads_suspend();
    bool sealed = seal_file(output_path());
    other_threads_resume();
    signals_restore(mask);
    if (!settings.options.quiet && stderr_is_terminal())
        say("wrote ", output_path(),
            sealed ? NULL : ", unsealed: run `treeprof seal` on it before you rebuild");
}
