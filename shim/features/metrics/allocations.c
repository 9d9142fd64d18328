/* `alloc`: where libtreeprof-alloc.so reports to. */
#include "internal/wrappers.h"
#include "shim/core/feature.h"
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
    if (allocator_has_new())
        metric_warn("allocations by C++ new may not be counted: the program's allocator has an "
                    "operator new of its own",
                    NULL, NULL);
    return true;
}

const struct metric_source alloc_source = {.wrapped = &treeprof_private_malloc, .declare = declare};

void treeprof_private_allocated(size_t bytes)
{
    if (unlikely(settings.options.sample == SAMPLE_ALLOC))
        sampling_on_allocation(bytes);
    if (!(metrics_recorded & WITH_ALLOC))
        return;
    struct thread *thread = metrics_enter(CALLER_SP());
    if (!thread)
        return;
    if (likely(thread_is_recording(thread))) {
        struct live_node *node = thread->track->tree->current;
        metric_add(thread, node, METRIC_ALLOC_COUNT, 1);
        metric_add(thread, node, METRIC_ALLOC_BYTES, bytes);
    }
    thread_leave(thread);
}
