/*
 * The three policies of a sampled span: entries 1, 5 and 9 of 10 are timed.
 *
 * tree:
 *   main
 *     skip x3
 *       below_skip x3
 *     below_skip x7
 *     suppress x3
 *       below_suppress x3
 *     count x10
 *       below_count x10
 *     every x10
 * check: not timed or find("main/count").timed_calls == 3
 * check: not timed or find("main/count").timed_wall_ns <= find("main/count").wall_ns
 * check: find("main/suppress").counters == {"rows": 3}
 * check: find("main/count").counters == {"rows": 10}
 * check: find("main").counters == {}
 */
#include "treeprof.h"

static void below_skip(void)
{
}

static void below_suppress(void)
{
}

static void below_count(void)
{
}

int main(void)
{
    for (int i = 0; i < 10; i++) {
        {
            TREEPROF_SPAN_SAMPLED("skip", 4, TREEPROF_SKIP);
            below_skip();
        }
        {
            TREEPROF_SPAN_SAMPLED("suppress", 4, TREEPROF_SUPPRESS);
            TREEPROF_COUNT("rows", 1);
            below_suppress();
        }
        {
            TREEPROF_SPAN_SAMPLED("count", 4, TREEPROF_COUNT_ONLY);
            TREEPROF_COUNT("rows", 1);
            below_count();
        }
        TREEPROF_SPAN_SAMPLED("every", -i, TREEPROF_SKIP);
    }
    return 0;
}
