/* Every form of the header, as C and as C++. Prints what does not depend on the shim. */
#include "treeprof.h"

#include <stdio.h>

enum colour {
    RED,
    GREEN
};

struct bits {
    unsigned small : 3;
};

static int evaluations;

static int next(void)
{
    return ++evaluations;
}

static void nothing(void)
{
}

static void spans(int id, const char *label)
{
    TREEPROF_FUNCTION();
    TREEPROF_SPAN("plain");
    TREEPROF_SPAN_TAGGED("number", id);
    TREEPROF_SPAN_TAGGED("text", label);
    TREEPROF_SPAN_IF(id > 0, "wanted");
    TREEPROF_SPAN_IF(id < 0, "unwanted");
    TREEPROF_SPAN_SAMPLED("sampled", 2, TREEPROF_COUNT_ONLY);
    TREEPROF_SPAN_SAMPLED_TAGGED("both", next(), 2, TREEPROF_SKIP);
    TREEPROF_SUPPRESS_IF(id > 0);
    TREEPROF_SPAN("hidden");
}

static void values(void)
{
    struct bits bits = {5};
    char buffer[] = "array";
    const char *missing = NULL;
    TREEPROF_TAG(GREEN);
    TREEPROF_RECORD("signed", INT64_MIN);
    TREEPROF_RECORD("unsigned", UINT64_MAX);
    TREEPROF_RECORD("short", (short)-2);
    TREEPROF_RECORD("bool", true);
    TREEPROF_RECORD("field", bits.small);
    TREEPROF_RECORD("float", 0.5F);
    TREEPROF_RECORD("double", 2.25);
    TREEPROF_RECORD("array", buffer);
    TREEPROF_RECORD("missing", missing);
    TREEPROF_RECORD_BYTES("bytes", "\0\xff", 2);
    TREEPROF_RECORD_IF(buffer[0], "once", next());
    TREEPROF_RECORD_IF(missing, "never", next());
    TREEPROF_COUNT("rows", 3);
    TREEPROF_COUNT_IF(buffer[0], "rows", 4);
    TREEPROF_COUNT_IF(missing, "never", next());
    TREEPROF_EVENT("tick");
    TREEPROF_EVENT_TAGGED("tock", 7);
    TREEPROF_GAUGE("depth", 1.5, "items");
    TREEPROF_FLOW(9);
}

static int by_hand(void)
{
    treeprof_span span = TREEPROF_BEGIN("first");
    TREEPROF_PIVOT(&span, "second");
    TREEPROF_END(&span);
    TREEPROF_MEASURE("void", nothing());
    return TREEPROF_MEASURE("outer", 40 + TREEPROF_MEASURE("inner", 2));
}

int main(void)
{
    treeprof_metadata("build", "test");
    treeprof_enable_records(true);
    treeprof_start();
    treeprof_sample();
    spans(7, "seven");
    values();
    printf("%d\n", by_hand());
    printf("%d evaluations\n", evaluations);
    return 0;
}
