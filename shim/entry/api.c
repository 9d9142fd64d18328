/* The one symbol through which treeprof.h reaches the shim. */
#include "format/control.h"
#include "shim/core/annotations.h"
#include "shim/core/feature.h"
#include "shim/core/fibers.h"
#include "shim/core/spans.h"
#include "shim/entry/visit.h"
#include "shim/process/process.h"
#include "shim/process/snapshot.h"

static void start(void)
{
    process_command(CONTROL_START);
}

static void stop(void)
{
    process_command(CONTROL_STOP);
}

static void reset(void)
{
    process_command(CONTROL_RESET);
}

static int is_running(void)
{
    return process_is_running();
}

static const struct treeprof_table table = {
    .size = sizeof table,
    .begin = span_begin,
    .begin_tagged = span_begin_tagged,
    .begin_untimed = span_begin_untimed,
    .begin_suppressed = span_begin_suppressed,
    .end = span_end,
    .tag = annotate_tag,
    .record = annotate_record,
    .count = annotate_count,
    .start = start,
    .stop = stop,
    .reset = reset,
    .is_running = is_running,
    .enable_records = annotations_enable,
    .records_enabled = annotations_enabled,
    .snapshot = snapshot_write,
    .take = snapshot_take,
    .visit = reader_visit,
    .metadata = annotate_metadata,
    .fiber_create = fiber_create,
    .fiber_switch = fiber_switch,
    .fiber_destroy = fiber_destroy,
    .sample = sampling_take_custom,
    .event = timeline_event,
    .gauge = timeline_gauge,
    .flow = timeline_flow,
    .on_trace = timeline_on_trace,
};

EXPORT const struct treeprof_table *treeprof_api(uint32_t version);

/* Every version gets the same table: a newer header goes by its size. */
const struct treeprof_table *treeprof_api(uint32_t version)
{
    return version ? &table : NULL;
}
