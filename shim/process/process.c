#include "shim/process/process.h"

#include "format/control.h"
#include "shim/core/adaptive/adaptive.h"
#include "shim/core/cpu_account.h"
#include "shim/core/dropped.h"
#include "shim/core/feature.h"
#include "shim/core/fibers.h"
#include "shim/core/modules.h"
#include "shim/core/recycle.h"
#include "shim/core/thread_registry.h"
#include "shim/core/upcalls.h"
#include "shim/entry/clone.h"
#include "shim/entry/endings.h"
#include "shim/entry/jumps.h"
#include "shim/entry/overhead.h"
#include "shim/entry/process_wrappers.h"
#include "shim/file/notes.h"
#include "shim/file/output.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/command.h"
#include "shim/os/settings.h"
#include "shim/process/finish.h"
#include "shim/process/fork.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>

static uint32_t load_lock;
static bool given_up; /* A child doesn't repeat its parent's warning. */

static void features_choose(const struct options *options)
{
    const struct feature *all[] = {&metrics_feature, &heap_feature, &sampling_feature,
                                   &timeline_feature, &itt_feature};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        if (all[i]->wanted(options))
            feature_enable(all[i]);
}

bool process_load(void)
{
    if (!LOAD(wiped) && lock_within(&load_lock, 1000)) {
        settings_load();
        struct wiped_state *page =
            wiped || settings.disabled ? NULL : system_map(settings.page_size);
        if (page) {
            SYS(SYS_madvise, page, settings.page_size, MADV_WIPEONFORK);
            output_remember_root();
            command_prepare();
            features_choose(&settings.options);
            cpu_account_note_load();
            PUBLISH(wiped, page);
        }
        unlock(&load_lock);
    }
    return wiped;
}

static void add_metadata(void)
{
    const char *list = settings.options.meta;
    size_t size = list ? strlen(list) + 1 : 0;
    char *item = list ? system_map(size) : NULL;
    if (!item)
        return;
    while (options_next(&list, item, size)) {
        char *value = item;
        while (*value && *value != '=')
            value++;
        if (*value)
            *value++ = '\0';
        if (!note_add(LIVE_NOTE_METADATA, item, value))
            arena->process.dropped[LIVE_DROPPED_ANNOTATIONS]++;
    }
    system_unmap(item, size);
}

static void add_command(struct live_process *process)
{
    enum {
        MAX_LENGTH = 16384
    };
    bool is_cut = settings.command_length > MAX_LENGTH;
    process->command =
        intern_bytes(NULL, settings.command, is_cut ? MAX_LENGTH : settings.command_length);
    if (is_cut)
        note_add(LIVE_NOTE_WARNING,
                 "the profile has only the first 16,384 bytes of the command line", NULL);
}

static void describe_process(struct live_process *process)
{
    static struct utsname system;
    SYS(SYS_uname, &system);
    clock_calibrate(process);
    uint64_t age_ns = fork_ticks() ? ticks_to_ns(clock_ticks() - fork_ticks()) : 0;
    process->control.epoch = 1;
    process->pid = (uint32_t)SYS(SYS_getpid);
    process->rank = options_rank(settings.environment);
    process->mode = settings.options.mode;
    process->sample = settings.options.sample;
    process->host = intern_text(NULL, system.nodename);
    add_command(process);
    process->started_monotonic_ns = clock_ns(CLOCK_MONOTONIC) - age_ns;
    arena->header.started_unix_ns = clock_ns(CLOCK_REALTIME) - age_ns;
    add_metadata();
}

static uint64_t feature_file_bytes(void)
{
    uint64_t bytes = 0;
    for (const struct feature *const *each = features; *each; each++)
        bytes += (*each)->file_bytes ? (*each)->file_bytes(&settings.options) : 0;
    return bytes;
}

static bool create_profile(void)
{
    bool stopped = arena ? fork_was_stopped() : settings.options.paused;
    struct cpu_time cpu_before = cpu_account_read();
    arena_abandon();
    process_generation++;
    clock_choose();
    int fd = output_create();
    if (fd < 0)
        return false;
    long error = intern_start() && notes_start()
                     ? arena_open(fd, settings.options.max_memory, feature_file_bytes())
                     : -ENOMEM;
    if (error == 0) {
        describe_process(&arena->process);
        overhead_measure(&arena->process);
        arena->process.control.stopped = stopped;
        arena->process.control.stopped_at = fork_ticks() ? fork_ticks() : clock_ticks();
    }
    if (!output_publish(fd, error))
        return false;
    wiped->has_file = true;
    dropped_start();
    modules_start();
    thread_registry_start();
    recycle_start();
    fibers_start();
    adaptive_start();
    FEATURES(process_started);
    cpu_account_start(cpu_before);
    return true;
}

bool process_start(void)
{
    if (likely(wiped && LOAD(wiped->state) >= PROFILE_RECORDING))
        return wiped->state == PROFILE_RECORDING;
    if (given_up || settings.disabled)
        return false;
    uint64_t mask = signals_block();
    uint32_t state = PROFILE_UNSTARTED;
    thread_mute();
    if (process_load() && SWAP_IF(wiped->state, state, PROFILE_STARTING)) {
        wiped->starter = (uint32_t)SYS(SYS_gettid);
        given_up = !create_profile();
        PUBLISH(wiped->state, given_up ? PROFILE_FAILED : PROFILE_RECORDING);
    }
    thread_unmute();
    signals_restore(mask);
    while (wiped && LOAD(wiped->state) == PROFILE_STARTING)
        system_sleep(50000);
    return process_has_profile();
}

void process_command(int control_order)
{
    if (!process_start())
        return;
    thread_flush_time();
    uint64_t mask = signals_block();
    control_lock(&arena->process.control, system_sleep);
    control_account_cpu(&arena->process, (enum control_order)control_order, cpu_account_read());
    control_command(&arena->process, (enum control_order)control_order, clock_ticks());
    signals_restore(mask);
    if (control_order == CONTROL_START)
        thread_flush_time();
}

bool process_is_running(void)
{
    return process_start() && !LOAD(arena->process.control.stopped);
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    finish_profile(status);
}

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    thread_mute();
    jumps_prepare();
    clone_prepare();
    process_wrappers_prepare();
    endings_prepare();
    if (process_load()) {
        settings_share_run();
        thread_registry_take_key();
        fork_register_handlers();
        /* This precedes libc's own entry for the destructors, so it runs after all of them. */
        on_exit(at_exit, NULL);
    }
    thread_unmute();
    if (wiped)
        FEATURES(loaded);
    errno = saved_errno;
}

/* gcc's AddressSanitizer refuses to start behind a preloaded library, unless it is told this. */
EXPORT const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
const char *__asan_default_options(void)         /* NOLINT(bugprone-reserved-identifier) */
{
    return "verify_asan_link_order=0";
}
