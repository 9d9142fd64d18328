/* Hot and tiny functions, of which only `plain` may be retired. */
#include "testing.h"

#include <treeprof.h>

LEAF(plain)
LEAF(traced)

NOINLINE static void counts(void)
{
    TREEPROF_COUNT("rows", 1);
}

NOINLINE static void tags(int kind)
{
    TREEPROF_TAG(kind);
}

NOINLINE static void records_on_one_path(int records)
{
    TREEPROF_RECORD_IF(records, "seen", 1);
}

NOINLINE static void leaves_span_open(void)
{
    treeprof_span span = TREEPROF_BEGIN("open");
    (void)span;
}

NOINLINE static void loop(void)
{
    for (int i = 0; i < 200000; i++) {
        plain();
        traced();
        counts();
        tags(i % 2);
        records_on_one_path(0);
        leaves_span_open();
    }
}

int main(void)
{
    records_on_one_path(1);
    loop();
    return 0;
}
