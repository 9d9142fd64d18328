/*
 * Spans, tags, records and counters, in one tree with the functions.
 *
 *     cc -g -O2 -finstrument-functions -Iinclude examples/basics.c -o basics
 *     treeprof run -- ./basics && treeprof report
 */
#include "treeprof.h"

#include <stdio.h>

static unsigned scan(unsigned rows)
{
    TREEPROF_COUNT("rows", rows); /* No span is open here, so this goes to the function. */
    volatile unsigned sum = 0;
    for (unsigned row = 0; row < rows; row++)
        sum += row % 7;
    return sum;
}

static unsigned query(const char *table, unsigned rows)
{
    TREEPROF_SPAN_TAGGED("table", table); /* One node for each table. */
    unsigned sum = scan(rows);
    TREEPROF_RECORD("sum", sum);
    return sum;
}

int main(void)
{
    treeprof_span phase = TREEPROF_BEGIN("warm up");
    unsigned sum = scan(100000);
    TREEPROF_PIVOT(&phase, "serve");
    sum += query("users", 1000000);
    sum += query("orders", 3000000);
    sum += query("users", 500000);
    TREEPROF_END(&phase);
    printf("%u\n", sum);
    return 0;
}
