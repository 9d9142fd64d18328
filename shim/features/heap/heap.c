#include "shim/features/heap/heap.h"

#include "format/heap.h"
#include "internal/allocations.h"
#include "shim/core/feature.h"
#include "shim/features/heap/byte_sampler.h"
#include "shim/features/heap/lock.h"
#include "shim/features/heap/runtimes.h"
#include "shim/features/metrics/metrics.h"

enum {
    /* The counter track gets a value when the size has changed by this part of the peak. */
    TIMELINE_STEPS = 256
};

/* Under the heap's lock. */
static struct {
    uint64_t live_bytes;
    uint64_t resets; /* The table has only blocks from after this many. */
    struct live_holder *spare;
    bool is_closed;
} heap;

static uint64_t bytes_on_timeline;
static THREAD_LOCAL uint32_t newest_holder; /* Of the thread's last tracked block. */

static void drop(enum live_dropped what)
{
    __atomic_fetch_add(&arena->process.dropped[what], 1, __ATOMIC_RELAXED);
}

/* In a forked child, the figures are the parent's until the child's own profile has begun. */
static bool lock_if_tracking(void)
{
    if (unlikely(!(metrics_recorded & WITH_HEAP) || !process_has_profile()))
        return false;
    if (unlikely(!heap_lock())) {
        drop(LIVE_DROPPED_HEAP_EVENTS);
        return false;
    }
    if (likely(!heap.is_closed))
        return true;
    heap_unlock();
    return false;
}

static struct live_holder *holder_of(const struct block *block)
{
    return (struct live_holder *)arena + block->holder;
}

static bool has_blocks(const struct live_holder *holder)
{
    /* A sampled block may count for no block at all, and a block may have no bytes. */
    return holder->live_count || holder->live_bytes;
}

static void make_spare(struct live_holder *holder)
{
    holder->live_count = holder->live_bytes = 0;
    holder->next_spare = heap.spare;
    heap.spare = holder;
}

/* Must precede each change of live_bytes. */
static void save_peak(struct live_holder *holder)
{
    uint64_t peak = arena->process.heap_peak;
    holder->saved_bytes = holder_peak_bytes(holder, peak);
    PUBLISH(holder->saved_at_peak, peak);
}

/* The holder whose figures the block is in, once they are without it. */
static struct live_holder *subtract(const struct block *block)
{
    struct weight weight = block_weight(block);
    struct live_holder *holder = holder_of(block), *merged_into = holder->merged_into;
    if (unlikely(merged_into)) {
        holder->live_count -= weight.count;
        holder->live_bytes -= weight.bytes;
        if (!has_blocks(holder))
            make_spare(holder);
        holder = merged_into;
    }
    save_peak(holder);
    holder->live_bytes -= weight.bytes;
    holder->live_count -= weight.count;
    heap.live_bytes -= weight.bytes;
    return holder;
}

static void release(const struct block *block, bool was_newest)
{
    bool is_temporary = was_newest && block->holder == newest_holder;
    subtract(block)->temporary_count += is_temporary ? block_weight(block).count : 0;
}

static bool track_block(const struct block *block)
{
    struct block stale;
    if (!blocks_add(block, &stale))
        return false;
    if (unlikely(stale.address))
        subtract(&stale);
    return true;
}

static struct live_amount *heap_amount(const struct live_node *node)
{
    struct live_amount *amount = node->amounts;
    while (amount && amount->kind != LIVE_AMOUNT_HEAP)
        amount = amount->next;
    return amount;
}

static NEVER_INLINE struct live_holder *renew_holder(struct track *track, struct live_node *node)
{
    struct live_amount *amount = heap_amount(node);
    if (!amount)
        amount = node_amount(track, node, &(struct live_amount){.kind = LIVE_AMOUNT_HEAP});
    if (!amount)
        return NULL;
    struct live_holder *holder = amount->holder;
    if (!holder && heap.spare) {
        holder = heap.spare;
        heap.spare = holder->next_spare;
    }
    if (!holder)
        holder = slab_allocate(&track->slab, sizeof *holder,
                               node->flags & LIVE_NODE_FLAT ? ARENA_RESERVE : ARENA_NORMAL);
    if (holder) {
        *holder = (struct live_holder){.resets = heap.resets};
        PUBLISH(amount->holder, holder);
    }
    return holder;
}

/* NULL without memory. */
static struct live_holder *holder_for(struct track *track, struct live_node *node)
{
    const struct live_amount *amount = heap_amount(node);
    if (likely(amount && amount->holder && amount->holder->resets == heap.resets))
        return amount->holder;
    return renew_holder(track, node);
}

static void reclaim_if_merged(const struct block *block)
{
    struct live_holder *holder = holder_of(block);
    if (has_blocks(holder) && holder->merged_into)
        make_spare(holder);
}

static void forget_blocks(uint64_t resets)
{
    blocks_each(reclaim_if_merged);
    blocks_clear(true);
    heap.live_bytes = arena->process.heap_peak = 0;
    heap.resets = resets;
}

static void add_block(struct track *track, struct live_node *node, struct block *block)
{
    struct live_holder *holder = holder_for(track, node);
    block->holder = newest_holder = holder ? (uint32_t)(holder - (struct live_holder *)arena) : 0;
    if (!holder || !track_block(block)) {
        drop(LIVE_DROPPED_HEAP_BLOCKS);
        return;
    }
    struct weight weight = block_weight(block);
    save_peak(holder);
    holder->live_bytes += weight.bytes;
    holder->live_count += weight.count;
    heap.live_bytes += weight.bytes;
    if (heap.live_bytes > arena->process.heap_peak)
        PUBLISH(arena->process.heap_peak, heap.live_bytes);
}

void heap_add(struct thread *thread, struct live_node *node, struct block *block, uintptr_t caller)
{
    block->origin = runtimes_origin(caller);
    if (!lock_if_tracking())
        return;
    if (unlikely(thread->control.resets > heap.resets))
        forget_blocks(thread->control.resets);
    if (likely(thread->control.resets == heap.resets))
        add_block(thread->track, node, block);
    heap_unlock();
}

void heap_update_timeline(void)
{
    if (likely(!settings.options.timeline) || !thread_current() || !process_has_profile())
        return;
    uint64_t bytes = LOAD(heap.live_bytes), shown = LOAD(bytes_on_timeline);
    uint64_t change = bytes > shown ? bytes - shown : shown - bytes;
    if (change > LOAD(arena->process.heap_peak) / TIMELINE_STEPS &&
        SWAP_IF(bytes_on_timeline, shown, bytes))
        timeline_gauge("heap", (struct treeprof_value){bytes, TREEPROF_TYPE_UNSIGNED, 0}, "bytes");
}

static void free_block(const void *memory, bool was_newest)
{
    if (!lock_if_tracking())
        return;
    struct block block;
    if (blocks_take((uintptr_t)memory, &block))
        release(&block, was_newest);
    heap_unlock();
}

/* A free needs no thread state, but entering the thread has its cost measured. */
void treeprof_private_freeing(const void *memory, bool was_newest)
{
    blocks_prefetch((uintptr_t)memory);
    struct thread *thread = this_thread && process_has_profile() ? thread_enter(CALLER_SP()) : NULL;
    free_block(memory, was_newest);
    if (thread)
        thread_leave(thread);
    heap_update_timeline();
}

/*
 * The block leaves the table first, as another thread may get its address at once. It stays in the
 * figures until the end, so that a program that is killed for this very call shows the cause.
 */
void *treeprof_private_reallocate(void *memory, size_t size, bool was_newest,
                                  void *(*reallocate)(void *, size_t))
{
    if (!lock_if_tracking())
        return reallocate(memory, size);
    struct block block;
    bool is_tracked = blocks_take((uintptr_t)memory, &block);
    uint64_t resets = heap.resets;
    uint32_t generation = process_generation;
    heap_unlock();

    void *moved = reallocate(memory, size);
    if (!is_tracked || !lock_if_tracking())
        return moved;
    if (resets == heap.resets && generation == process_generation) {
        if (moved || !size)
            release(&block, was_newest);
        else if (!track_block(&block))
            subtract(&block);
    }
    heap_unlock();
    heap_update_timeline();
    return moved;
}

/* The node of an ended thread will serve another, so a holder that still has blocks leaves it. */
static void merge_holder(struct live_holder *into, struct live_amount *from)
{
    struct live_holder *holder = from->holder;
    save_peak(holder);
    save_peak(into);
    PUBLISH(from->holder, NULL);
    into->live_bytes += holder->live_bytes;
    into->live_count += holder->live_count;
    into->saved_bytes += holder->saved_bytes;
    into->temporary_count += holder->temporary_count;
    into->runtime_bytes += holder->runtime_bytes;
    if (has_blocks(holder))
        holder->merged_into = into;
    else
        make_spare(holder);
}

static void node_merged(struct track *track, struct live_node *into, struct live_node *from)
{
    struct live_amount *amount = heap_amount(from);
    if (!amount || !amount->holder)
        return;
    if (!heap_lock()) { /* Also once the heap is closed: the last threads are merged after that. */
        drop(LIVE_DROPPED_HEAP_EVENTS);
        return;
    }
    if (amount->holder->resets == heap.resets) {
        struct live_holder *sum = holder_for(track, into);
        if (sum) {
            merge_holder(sum, amount);
        } else {
            PUBLISH(amount->holder, NULL);
            drop(LIVE_DROPPED_HEAP_BLOCKS);
        }
    }
    heap_unlock();
}

static void move_to_runtime(const struct block *block)
{
    subtract(block)->runtime_bytes += block_weight(block).bytes;
}

static void process_finishing(void)
{
    if (!lock_if_tracking())
        return;
    runtimes_take_blocks(move_to_runtime);
    heap.is_closed = true;
    heap_unlock();
}

static bool wanted(const struct options *options)
{
    return options->with & WITH_HEAP;
}

const struct feature heap_feature = {.wanted = wanted,
                                     .loaded = runtimes_find,
                                     .process_finishing = process_finishing,
                                     .node_merged = node_merged};

static bool declare(void)
{
    if (!metric_names[METRIC_ALLOC_COUNT]) /* `alloc` has said why. */
        return false;
    uint64_t interval = settings.options.heap_interval;
    if (interval && settings.options.sample == SAMPLE_ALLOC) {
        metric_warn("--heap-interval is ignored: --sample alloc must see every allocation", NULL,
                    NULL);
        interval = 0;
    }
    runtimes_find(); /* An early allocation may have started the profile before the constructor. */
    heap_lock_start();
    blocks_clear(false);
    byte_sampler_start(interval);
    treeprof_private_tracks_all = !interval;
    heap = (__typeof__(heap)){0};
    bytes_on_timeline = 0;
    arena->process.heap_interval = interval;
    for (enum metric_id id = 0; id < METRIC_IDS; id++)
        if (metric_table[id].of_heap)
            metric_declare(id);
    return true;
}

const struct metric_source heap_source = {.wrapped = &treeprof_private_operators,
                                          .declare = declare};
