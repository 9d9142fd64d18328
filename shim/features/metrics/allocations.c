/* `alloc`: where libtreeprof-alloc.so reports to. */
#include "internal/allocations.h"
#include "shim/core/adaptive/callers.h"
#include "shim/core/feature.h"
#include "shim/features/heap/byte_sampler.h"
#include "shim/features/heap/heap.h"
#include "shim/features/metrics/metrics.h"
#include "shim/features/sampling/sampling.h"
#include "shim/os/lookup.h"
#include "shim/os/settings.h"

/* The C++ library's operator new calls malloc. One that comes with an allocator does not. */
static bool allocator_has_new(void)
{
    uintptr_t address =
        &treeprof_private_operator_new ? (uintptr_t)treeprof_private_operator_new : 0;
    return address && lookup_in_module_of(address, "malloc");
}

static bool declare(void)
{
    metric_declare(METRIC_ALLOC_COUNT);
    metric_declare(METRIC_ALLOC_BYTES);
    if (!(settings.options.with & WITH_HEAP) && allocator_has_new())
        metric_warn("allocations by C++ new may not be counted: the program's allocator has an "
                    "operator new of its own; --with heap sees them",
                    NULL, NULL);
    return true;
}

const struct metric_source alloc_source = {.wrapped = &treeprof_private_malloc, .declare = declare};

/*
 * The heap's figures need what libraries allocate before `main`, and before the shim's constructor.
 * A program that would leave no profile otherwise, such as a shell, still leaves none.
 */
static NEVER_INLINE void start_for_heap(uintptr_t sp)
{
    static bool is_decided, starts;
    if (!LOAD(is_decided)) {
        settings_load();
        starts = settings.options.with & WITH_HEAP &&
                 (settings.options.sample != SAMPLE_NONE ||
                  lookup_program_imports("__cyg_profile_func_enter"));
        PUBLISH(is_decided, true);
    }
    struct thread *thread = starts ? thread_enter(sp) : NULL;
    if (thread)
        thread_leave(thread);
}

static void record_block(struct thread *thread, struct block *block, uintptr_t caller)
{
    bool tracks = metrics_recorded & WITH_HEAP;
    struct live_node *node = tracks ? sampling_node_here(thread) : NULL;
    node = node ? node : callers_node_from(thread, caller);
    node = node ? node : thread->track->tree->current;
    struct weight weight = block_weight(block);
    metric_add(thread, node, METRIC_ALLOC_COUNT, weight.count);
    metric_add(thread, node, METRIC_ALLOC_BYTES, weight.bytes);
    if (tracks)
        heap_add(thread, node, block, caller);
}

int64_t treeprof_private_allocated(const void *memory, size_t size, const void *caller,
                                   int64_t countdown)
{
    if (unlikely(!this_thread || this_thread->hook_state == HOOK_STATE_STALE) &&
        !process_has_profile())
        start_for_heap(CALLER_SP());
    if (unlikely(settings.options.sample == SAMPLE_ALLOC))
        sampling_on_allocation(size);
    if (!(metrics_recorded & WITH_ALLOC))
        return -1;
    struct block block = {.address = (uintptr_t)memory & BLOCK_ADDRESS_MASK, .size = size};
    if (!(metrics_recorded & WITH_HEAP))
        countdown = -1;
    else if (byte_sampler_choose(&block, &countdown))
        blocks_prefetch((uintptr_t)memory);
    else
        return countdown;
    struct thread *thread = metrics_enter(CALLER_SP());
    if (!thread)
        return countdown;
    if (likely(thread_is_recording(thread)))
        record_block(thread, &block, (uintptr_t)caller);
    thread_leave(thread);
    if (metrics_recorded & WITH_HEAP)
        heap_update_timeline();
    return countdown;
}
