/* A live file, into a process of the model. */
#include "report/read/live/live.h"

#include "report/model/coverage.h"
#include "report/model/dropped.h"
#include "report/read/live/ending.h"
#include "report/read/live/file.h"
#include "report/read/live/frozen.h"
#include "report/read/live/link_cache.h"
#include "report/read/live/openmp.h"
#include "report/read/live/process.h"
#include "report/read/live/retired.h"
#include "report/read/live/undercounted.h"

#include <stdlib.h>
#include <sys/mman.h>

static void add_dropped(struct reading *reading, const uint64_t *counts)
{
    for (unsigned what = 0; what < LIVE_DROPPED_KINDS; what++)
        process_add_dropped(reading->profile, reading->process, dropped_key(what), counts[what]);
}

static void read_command(struct reading *reading)
{
    struct profile *profile = reading->profile;
    text_id command = reading_text(reading, reading->live.command);
    const char *at = profile_text(profile, command),
               *end = at + profile_text_length(profile, command);
    for (; at < end; at += strlen(at) + 1)
        *ARRAY_ADD(reading->process->command) = profile_intern(profile, at);
}

static void read_notes(struct reading *reading)
{
    struct profile *profile = reading->profile;
    ARRAY(struct live_note) notes = {0};
    struct live_note note = {.next = reading->first_note};
    while (note.next && notes.count < LIVE_MAX_NOTES &&
           reading_record(reading, LIVE_NOTES, note.next, &note, sizeof note))
        *ARRAY_ADD(notes) = note;
    for (uint32_t i = notes.count; i-- > 0 && !reading->failed;) {
        note = notes.items[i];
        text_id key = reading_text(reading, note.key), value = reading_text(reading, note.value);
        if (key && value && note.kind == LIVE_NOTE_METADATA)
            *ARRAY_ADD(reading->process->metadata) = (struct text_pair){key, value};
        else if (key && note.kind == LIVE_NOTE_WARNING)
            process_add_warning(profile, reading->process, profile_text(profile, key));
        else if (key && note.kind == LIVE_NOTE_METRIC)
            process_add_metric(profile, reading->process, profile_text(profile, key));
    }
    free(notes.items);
}

static void describe_process(struct reading *reading, const struct file_header *header)
{
    const struct live_process *live = &reading->live;
    struct process *process = reading->process;
    process->pid = live->pid;
    process->rank = live->rank < 0 ? -1 : live->rank;
    process->run = profile_intern_bytes(reading->profile, header->run,
                                        strnlen(header->run, sizeof header->run));
    process->host = reading_text(reading, live->host);
    process->mode = live->mode;
    process->sample = live->sample;
    process->complete = live->state == LIVE_PROCESS_EXITED;
    process->running = reading->writer.is_running;
    ending_describe(reading, process);
    ending_describe_cpu(reading, process);
    process->sampled_on_ticks = live->sampled_on_ticks;
    process->could_not_grow = live->could_not_grow;
    process->resets = live->control.resets;
    process->started_unix_ns = header->started_unix_ns;
    process->started_monotonic_ns = live->started_monotonic_ns;
    uint64_t ended_ns = reading_monotonic_ns(reading, reading->end_ticks);
    process->duration_ns =
        ended_ns > live->started_monotonic_ns ? ended_ns - live->started_monotonic_ns : 0;
    uint64_t started = reading_ticks_at(reading, live->started_monotonic_ns);
    if (live->control.stopped || live->control.stopped_ticks || live->control.resets)
        process->unrecorded_ns =
            less_or_zero(process->duration_ns, reading_recorded_ns_since(reading, started));
    process->peak_rss_bytes =
        process->running ? process_peak_rss(reading->writer.pid) : live->peak_rss_bytes;
    if (!process->peak_rss_bytes && reading->ending)
        process->peak_rss_bytes = reading->ending->peak_rss_bytes;
    process->hook_inside_ps = live->hook_inside_ps;
    process->hook_outside_ps = live->hook_outside_ps;
    read_command(reading);
    read_notes(reading);
    add_dropped(reading, live->dropped);
}

static void read_thread(struct reading *reading, uint64_t link, const struct ending *ending)
{
    struct live_tree *tree = &reading->tree;
    if (!reading_record(reading, LIVE_TREES, link, tree, sizeof *tree))
        return;
    /* A later reset than the header's came while this read was under way. */
    reading->tree_was_reset = tree->resets_seen < reading->live.control.resets;
    struct thread *thread = reading->thread = ARRAY_ADD(reading->process->threads);
    thread->kind = tree->is_fiber ? THREAD_FIBER : THREAD_KERNEL;
    thread->tid = tree->is_fiber ? 0 : tree->tid;
    thread->merged = tree->merged ? tree->merged : 1;
    thread->name =
        profile_intern_bytes(reading->profile, tree->name, strnlen(tree->name, sizeof tree->name));
    if (!reading->tree_was_reset)
        add_dropped(reading, tree->dropped);
    tree_read(reading, ending_remainder(reading, ending));
}

static void read_threads(struct reading *reading, const struct ending *ending)
{
    ARRAY(uint64_t) links = {0};
    struct live_tree tree;
    for (uint64_t link = reading->first_tree;
         link && reading_record(reading, LIVE_TREES, link, &tree, sizeof tree); link = tree.next)
        if (tree.state != LIVE_TREE_UNUSED || tree.timeline)
            *ARRAY_ADD(links) = link;
    for (uint32_t i = links.count; i-- > 0 && !reading->failed;)
        read_thread(reading, links.items[i], ending);
    free(links.items);
}

/* The system with such a clock is gVisor, which also counts all of this file as resident. */
static void mark_coarse_cpu_clock(struct reading *reading)
{
    struct process *process = reading->process;
    if (!reading->live.coarse_cpu_clock)
        return;
    process->peak_rss_bytes = 0;
    if (!process_has_times(process))
        return;
    process_add_warning(reading->profile, process,
                        "this system's CPU clock moves in steps of 10 ms, so cpu and wait are "
                        "estimates, and a shorter wait counts as cpu");
    ARRAY_EACH(thread, process->threads)
        ARRAY_EACH(node, thread->nodes)
            node->flags |= NODE_ESTIMATED;
}

static void tidy_threads(struct reading *reading)
{
    struct process *process = reading->process;
    uint32_t kept = 0;
    ARRAY_EACH(thread, process->threads) {
        tree_spread_lower_bounds(reading->profile, thread);
        tree_tidy(thread);
        if (thread->nodes.count || thread->events.count)
            process->threads.items[kept++] = *thread;
        else
            thread_free(thread);
    }
    process->threads.count = kept;
}

static void add_module_warnings(struct reading *reading)
{
    ARRAY_EACH(module, reading->modules) {
        const char *warning = symbol_module_warning(module->symbols);
        if (warning && reading->process->warnings.count < LIVE_MAX_NOTES)
            process_add_warning(reading->profile, reading->process, warning);
    }
}

static bool check_process(struct reading *reading)
{
    const struct live_process *live = &reading->live;
    reading->latest = live->latest[live->latest_count % 2];
    if (reading->latest.ticks <= live->first.ticks ||
        reading->latest.monotonic_ns <= live->first.monotonic_ns)
        return reading_damaged(reading, "its clock has no rate");
    if (live->mode >= MODES || live->sample >= SAMPLE_KINDS || live->state > LIVE_PROCESS_COPIED)
        return reading_damaged(reading, "its mode is unknown");
    return true;
}

static void read_process(struct reading *reading, const struct file_header *header)
{
    if (reading->writer.is_on_this_host)
        frozen_make(reading);
    struct ending ending = ending_find(reading);
    describe_process(reading, header);
    retired_gather(reading);
    read_threads(reading, &ending);
    retired_finish(reading);
    samples_finish_process(reading);
    locks_finish_process(reading);
    timeline_finish_process(reading);
    heap_finish_process(reading);
    undercounted_mark(reading);
    if (!reading->failed) {
        mark_coarse_cpu_clock(reading);
        tidy_threads(reading);
        coverage_measure(reading->profile, reading->process);
        add_module_warnings(reading);
        openmp_finish_process(reading);
    }
}

static bool open_file(struct reading *reading, const struct live_file *file)
{
    reading->bytes = file->bytes;
    reading->size = file->header.length;
    reading->mapped = file->size;
    reading_renew_budget(reading);
    reading->live = file->process;
    memcpy(reading->record_sizes, file->record_sizes, sizeof reading->record_sizes);
    reading->first_tree =
        file->offsets[LIVE_TREES] ? reading->live.base + file->offsets[LIVE_TREES] : 0;
    reading->first_note =
        file->offsets[LIVE_NOTES] ? reading->live.base + file->offsets[LIVE_NOTES] : 0;
    if (reading->ending &&
        (reading->ending->pid != reading->live.pid || reading->live.ending == ENDING_EXEC))
        reading->ending = NULL;
    if (!check_process(reading))
        return false;
    reading->process = profile_add_process(reading->profile);
    return true;
}

bool reading_open(struct reading *reading)
{
    struct live_file file;
    return live_file_parse(&file, reading->bytes, reading->size, reading->error) &&
           open_file(reading, &file);
}

void reading_close(struct reading *reading)
{
    if (reading->failed) {
        process_free(reading->process);
        reading->profile->processes.count--;
    }
    frozen_free(reading);
    free(reading->cache.items);
    free(reading->modules.items);
    free(reading->placed.items);
    index_free(&reading->cache_index);
    index_free(&reading->placed_index);
}

static bool read_file(struct reading *reading, const struct live_file *file)
{
    if (!open_file(reading, file))
        return false;
    read_process(reading, &file->header);
    reading_close(reading);
    return !reading->failed;
}

bool live_read_bytes(struct profile *profile, const void *bytes, size_t size,
                     struct symbolizer *symbolizer, const struct live_ending *ending,
                     struct error *error)
{
    struct reading reading = {
        .profile = profile, .symbolizer = symbolizer, .ending = ending, .error = error};
    struct live_file file;
    return live_file_parse(&file, bytes, size, error) && read_file(&reading, &file);
}

bool live_read(struct profile *profile, int fd, struct symbolizer *symbolizer,
               const struct live_ending *ending, struct error *error)
{
    struct reading reading = {
        .profile = profile, .symbolizer = symbolizer, .ending = ending, .error = error};
    struct live_file file;
    if (!live_file_map(&file, fd, PROT_READ, error))
        return false;
    /* The kernel may release the lock a moment after it has reported the end. */
    if (!ending)
        reading.writer = process_find_writer(&file.process, fd);
    process_list_threads(&reading.writer);
    bool read = read_file(&reading, &file);
    free(reading.writer.tids.items);
    live_file_unmap(&file);
    return read;
}
