/* `--with`: chooses what can be recorded, and passes the core's events on to each metric. */
#include "shim/features/metrics/metrics.h"

#include "format/control.h"
#include "internal/wrappers.h"
#include "shim/core/feature.h"
#include "shim/file/notes.h"
#include "shim/os/clock.h"
#include "shim/os/lookup.h"
#include "shim/os/private.h"

#include <sys/resource.h>

enum {
    /* Hooks closer together than this can't have a page fault between them. */
    SHORTEST_FAULT_NS = 150
};

#define SOURCE_OF(name, word, ...) &word##_source,
const struct metric_source *const metric_sources[WITH_WORDS] = {WITH_TABLE(SOURCE_OF)};

uint32_t metrics_recorded;
struct live_string *metric_names[METRIC_IDS];

static const struct metric_source *active[WITH_WORDS + 1]; /* Ends in NULL. */
#define EACH_SOURCE_WITH(member)                                                \
    for (const struct metric_source *const *source = active; *source; source++) \
        if ((*source)->member)

static struct thread_metrics *all_threads;
static uint64_t shortest_fault_ticks;
static bool parent_has_warned, reads_at_calls;

struct live_string *metric_declare_named(const char *name)
{
    note_add(LIVE_NOTE_METRIC, name, NULL);
    return intern_text(NULL, name);
}

void metric_declare(enum metric_id id)
{
    metric_names[id] = metric_declare_named(metric_table[id].name);
}

void metric_warn(const char *first, const char *second, const char *third)
{
    if (!parent_has_warned) {
        warn(first, second, third);
        return;
    }
    char text[720];
    struct builder sentence = builder_on(text, sizeof text);
    BUILDER_ADD_ALL(&sentence, first, second, third);
    note_add(LIVE_NOTE_WARNING, text, NULL);
}

void metric_warn_for_job(const char *sentence)
{
    if (arena->process.rank > 0)
        note_add(LIVE_NOTE_WARNING, sentence, NULL);
    else
        warn(sentence, NULL, NULL);
}

void metric_warn_unused(const char *sentence)
{
    struct rusage children = {0};
    SYS(SYS_getrusage, RUSAGE_CHILDREN, &children);
    if (process_has_profile() && process_generation == 1 && !children.ru_maxrss)
        metric_warn_for_job(sentence);
}

void treeprof_private_mute(bool muted)
{
    if (muted)
        thread_mute();
    else
        thread_unmute();
}

/* The latency histograms of a large tree need far more room than other metrics do. */
static bool grow_amount_cache(struct thread_metrics *metrics, uint32_t bits)
{
    struct cached_amount *old = metrics->amounts, *larger = private_allocate(sizeof *old << bits);
    metrics->amount_cache_misses = 0;
    if (!larger)
        return false;
    size_t old_size = sizeof *old << metrics->amount_cache_bits;
    metrics->amounts = larger;
    IN_ORDER();
    metrics->amount_cache_bits = bits;
    if (old)
        private_retire(old, old_size);
    return true;
}

struct live_amount *amount_find(struct thread *thread, struct live_node *node,
                                const struct live_amount *like, struct cached_amount *cached)
{
    struct live_amount *amount = node_amount(thread->track, node, like);
    if (!amount) {
        tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
        return NULL;
    }
    cached->node = NULL; /* A signal handler may jump out from between these stores. */
    IN_ORDER();
    cached->amount = amount;
    IN_ORDER();
    cached->node = node;
    struct thread_metrics *metrics = thread->metrics;
    uint32_t bits = metrics->amount_cache_bits;
    if (bits < MOST_AMOUNT_CACHE_BITS && ++metrics->amount_cache_misses >> bits > 1)
        grow_amount_cache(metrics, bits + 2);
    return amount;
}

/* Removes the sources that need timed calls, with one warning for them all. */
static uint32_t without_timed_sources(uint32_t with)
{
    char text[80];
    struct builder list = builder_on(text, sizeof text);
    for (int row = 0; row < WITH_WORDS; row++) {
        if (with >> row & 1 && metric_sources[row]->needs_timed_calls) {
            BUILDER_ADD_ALL(&list, list.length ? "," : "--with ", with_words[row].word);
            with &= ~(1U << row);
        }
    }
    if (list.length)
        metric_warn(text, " is left out: it is measured around timed calls, and none is timed ",
                    settings.options.sample ? "with --sample" : "in count mode");
    return with;
}

/* Whether the program's calls reach a source's wrapper library. If not, says why. */
static bool wrappers_work(const struct with_word *with, const struct wrapped *wrapped)
{
    char text[48];
    struct builder left_out = builder_on(text, sizeof text);
    BUILDER_ADD_ALL(&left_out, "--with ", with->word, " is left out: ");
    if (!wrapped) {
        metric_warn(text, "use treeprof run, or add to LD_PRELOAD the library ", with->library);
        return false;
    }
    /* Where a non-PIE program takes the function's address, it is bound to a PLT stub. */
    if (wrapped->bound == wrapped->wrapper ||
        !lookup_in_module_of((uintptr_t)wrapped->bound, wrapped->name))
        return true;
    metric_warn(text, "the program, or a library that is preloaded earlier, has its own ",
                wrapped->name);
    return false;
}

static void release(struct thread_metrics *metrics)
{
    EACH_SOURCE_WITH(release)
        (*source)->release(metrics);
}

static void process_started(void)
{
    for (struct thread_metrics *metrics = all_threads; metrics; metrics = metrics->next) {
        metrics->wait = (struct wait){0}; /* After a fork, it points into the parent's file. */
        release(metrics);
    }
    memset(metric_names, 0, sizeof metric_names);
    uint32_t with = settings.options.with, recorded = 0, count = 0;
    if (!thread_times_calls())
        with = without_timed_sources(with);
    for (int row = 0; row < WITH_WORDS; row++) {
        const struct metric_source *source = metric_sources[row];
        if (!(with >> row & 1) ||
            (with_words[row].library && !wrappers_work(&with_words[row], source->wrapped)) ||
            !source->declare())
            continue;
        recorded |= 1U << row;
        active[count++] = source;
        reads_at_calls |= source->left != NULL;
    }
    active[count] = NULL;
    metrics_recorded = recorded;
    shortest_fault_ticks = ns_to_ticks(SHORTEST_FAULT_NS);
    parent_has_warned = true;
}

/* If a start, stop or reset fell in this gap, assume that the counts grew evenly through it. */
static void measure_unrecorded_share(const struct thread *thread, struct thread_metrics *metrics)
{
    const struct live_control *control = &thread->control;
    uint64_t now = clock_ticks(), until = control_recording_time(control, now);
    uint64_t since =
        control->resets == metrics->resets_seen ? metrics->gap_at_recorded : control->reset_at;
    uint64_t whole = now - metrics->gap_at, recorded = until > since ? until - since : 0;
    uint64_t unrecorded = recorded < whole ? whole - recorded : 0;
    for (; whole >> SHARE_BITS; whole /= 2)
        unrecorded /= 2;
    metrics->unrecorded_share = unrecorded ? (unrecorded << SHARE_BITS) / whole : 0;
    metrics->gap_at = now;
    metrics->gap_at_recorded = until;
    metrics->resets_seen = control->resets;
}

static void charge_gap(struct thread *thread, struct live_node *node, uint64_t wait_ticks)
{
    struct thread_metrics *metrics = thread->metrics;
    if (!metrics)
        return;
    measure_unrecorded_share(thread, metrics);
    uint64_t wait_ns = ticks_to_ns(wait_ticks);
    EACH_SOURCE_WITH(gap)
        wait_ns -= (*source)->gap(thread, node, wait_ns);
    metrics->unrecorded_share = 0;
    if (reads_at_calls) {
        metrics->charged_at = clock_ticks();
        metrics->charged_by_gap = true;
    }
}

static void discard_counts(struct thread *thread)
{
    charge_gap(thread, NULL, 0);
}

static void thread_started(struct thread *thread)
{
    struct thread_metrics *metrics = thread->metrics;
    if (!metrics) {
        metrics = private_allocate(sizeof *metrics);
        if (!metrics || !grow_amount_cache(metrics, FIRST_AMOUNT_CACHE_BITS)) {
            tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
            return;
        }
        PUSH_SHARED(all_threads, metrics, next);
        thread->metrics = metrics;
    }
    release(metrics);
    metrics->off_cpu_at = 0;
    for (size_t i = 0; i < 1U << metrics->amount_cache_bits; i++)
        metrics->amounts[i].node = NULL;
    EACH_SOURCE_WITH(thread_started)
        (*source)->thread_started(thread);
    discard_counts(thread);
}

static void thread_ended(struct thread *thread)
{
    if (!thread->metrics)
        return;
    EACH_SOURCE_WITH(thread_ended)
        (*source)->thread_ended(thread);
    release(thread->metrics);
}

static void jumped(struct thread *thread, uintptr_t sp)
{
    if (thread->metrics)
        waits_jumped(thread, sp);
}

/* Charges `from` with what the kernel has counted. */
static void charge_at_call(struct thread *thread, struct live_node *from, uint64_t now)
{
    struct thread_metrics *metrics = thread->metrics;
    bool just_charged = (int64_t)(now - metrics->charged_at) < (int64_t)shortest_fault_ticks;
    bool asked_kernel = false;
    EACH_SOURCE_WITH(left)
        asked_kernel |= (*source)->left(thread, from, just_charged);
    metrics->charged_by_gap = false;
    metrics->charged_at = asked_kernel ? clock_ticks() : now;
}

static void opened(struct thread *thread, struct frame *frame, uint64_t now)
{
    bool inherited = frame_flags(frame) & (FRAME_UNCOUNTED | FRAME_PARTIAL);
    if (reads_at_calls && thread->metrics && !inherited)
        charge_at_call(thread, frame[-1].node, now);
}

static void closed(struct thread *thread, struct frame *frame, uint64_t now)
{
    if (!thread->metrics)
        return;
    if (reads_at_calls)
        charge_at_call(thread, frame->node, now);
    EACH_SOURCE_WITH(closed)
        (*source)->closed(thread, frame, now);
}

static void process_finishing(void)
{
    EACH_SOURCE_WITH(process_finishing)
        (*source)->process_finishing();
}

static bool wanted(const struct options *options)
{
    return options->with != 0;
}

static bool follows_calls(const struct options *options)
{
    for (int row = 0; row < WITH_WORDS; row++)
        if (options->with >> row & 1 && (metric_sources[row]->left || metric_sources[row]->closed))
            return thread_times_calls();
    return false;
}

const struct feature metrics_feature = {
    .wanted = wanted,
    .process_started = process_started,
    .process_finishing = process_finishing,
    .thread_started = thread_started,
    .thread_ended = thread_ended,
    .resumed = discard_counts,
    .gap = charge_gap,
    .jumped = jumped,
    .follows_calls = follows_calls,
    .opened = opened,
    .closed = closed,
};
