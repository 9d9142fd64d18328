/* `io`: adds each call that libtreeprof-io.so reports to the figures of its file. */
#include "format/files.h"
#include "internal/io_calls.h"
#include "shim/features/metrics/file_names.h"
#include "shim/features/metrics/metrics.h"
#include "shim/os/clock.h"
#include "shim/os/private.h"

enum {
    FILE_CACHE_BITS = 9
};

/* One look-up finds all the amounts of a file on a node. */
struct cached_file {
    const struct live_node *node;
    const struct live_string *name;
    struct live_amount *figures[FILE_FIGURES];
};

static bool declare(void)
{
    file_names_clear();
    metric_declare(METRIC_IO_WAIT_NS);
    metric_declare(METRIC_POLL_WAIT_NS);
    metric_declare(METRIC_SLEEP_NS);
    metric_declare(METRIC_IO_READ_BYTES);
    metric_declare(METRIC_IO_WRITE_BYTES);
    if (treeprof_private_misses_stdio)
        metric_warn("reads and writes through stdio are left out: this C library's streams can't "
                    "be intercepted",
                    NULL, NULL);
    return true;
}

static void thread_started(struct thread *thread)
{
    struct cached_file **files = &metrics_of(thread)->files;
    for (size_t i = 0; *files && i < 1 << FILE_CACHE_BITS; i++)
        (*files)[i].node = NULL;
    if (!*files)
        *files = private_allocate(sizeof **files << FILE_CACHE_BITS);
}

ALWAYS_INLINE void figure_add(struct thread *thread, struct live_node *node,
                              struct cached_file *file, enum file_figure figure, uint64_t value)
{
    if (unlikely(!file->figures[figure])) {
        struct live_amount like = {.kind = LIVE_AMOUNT_FILE + figure,
                                   .name = (struct live_string *)file->name};
        file->figures[figure] = node_amount(thread->track, node, &like);
    }
    if (likely(file->figures[figure]))
        file->figures[figure]->value += value;
    else
        tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
}

ALWAYS_INLINE struct cached_file *cached_file(struct thread *thread, const struct live_node *node,
                                              const struct live_string *name)
{
    uint64_t hash = (((uintptr_t)node << 9) + (uintptr_t)name) * 0x9e3779b97f4a7c15;
    struct cached_file *file = &metrics_of(thread)->files[hash >> (64 - FILE_CACHE_BITS)];
    if (unlikely(file->node != node || file->name != name)) {
        *file = (struct cached_file){0}; /* A signal handler may jump out from between these. */
        IN_ORDER();
        file->name = name;
        file->node = node;
    }
    return file;
}

ALWAYS_INLINE struct live_string *name_of(struct thread *thread, int fd)
{
    struct live_string *name = file_name_if_known(fd);
    return likely(name) ? name : file_name_find(&thread->track->slab, fd);
}

static void call_ended(struct thread *thread, struct wrapped_call *call, struct live_node *leaf,
                       uint64_t ticks)
{
    enum io_kind kind = call->function->kind;
    if (leaf) {
        cost_add(&thread->cost, leaf->parent, WORK_WRAPPER);
        cost_add(&thread->cost, leaf, WORK_AT_SYSTEM_CALL);
    }
    if (kind == IO_HAS_NO_FILE || !leaf || !metrics_of(thread)->files)
        return;
    struct live_string *name = kind == IO_CLOSES ? call->source_data : name_of(thread, call->fd);
    if (!name)
        return;
    struct cached_file *file = cached_file(thread, leaf, name);
    figure_add(thread, leaf, file, FILE_CALLS, 1);
    figure_add(thread, leaf, file, FILE_WALL_NS, ticks_to_ns(ticks));
    if (call->amount)
        figure_add(thread, leaf, file, kind == IO_READS ? FILE_READ_BYTES : FILE_WRITE_BYTES,
                   call->amount);
    /* A server's connections count as one, or each would have a row for its client's port. */
    if (kind == IO_ACCEPTS)
        file_name_set((int)call->result, name);
    if (kind == IO_COPIES && call->amount) {
        metric_add(thread, leaf, METRIC_IO_READ_BYTES, call->amount);
        name = name_of(thread, call->source_fd);
        if (name)
            figure_add(thread, leaf, cached_file(thread, leaf, name), FILE_READ_BYTES,
                       call->amount);
    }
}

const struct metric_source io_source = {.wrapped = &treeprof_private_io,
                                        .declare = declare,
                                        .process_finishing = treeprof_private_flush_streams,
                                        .thread_started = thread_started,
                                        .call_ended = call_ended};
