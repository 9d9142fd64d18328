/*
 * Spans ended out of order, twice, never, from a callee and on another thread.
 *
 * tree:
 *   main
 *     out_of_order
 *       outer
 *         inner
 *       leaf x2
 *     twice
 *       once
 *       bystander
 *         leaf
 *     never x3
 *       leaked x3
 *         leaf x3
 *     from_callee
 *       handed down
 *         finish
 *           leaf
 *       leaf
 *     elsewhere
 *       handed over
 *         leaf
 *     leaf
 *   --- thread
 *   finish
 *     leaf
 * check: dropped("unended_spans") >= 4
 * check: dropped("unmatched_span_ends") >= 2
 */
#include "treeprof.h"

#include <pthread.h>

static void leaf(void)
{
}

static void out_of_order(void)
{
    treeprof_span outer = TREEPROF_BEGIN("outer");
    treeprof_span inner = TREEPROF_BEGIN("inner");
    TREEPROF_END(&outer);
    leaf();
    TREEPROF_END(&inner);
    leaf();
}

static void twice(void)
{
    treeprof_span span = TREEPROF_BEGIN("once");
    treeprof_span copy = span;
    TREEPROF_END(&span);
    TREEPROF_SPAN("bystander");
    TREEPROF_END(&span);
    TREEPROF_END(&copy);
    TREEPROF_END(NULL);
    leaf();
}

static void never(void)
{
    treeprof_span span = TREEPROF_BEGIN("leaked");
    (void)span;
    leaf();
}

static void *finish(void *span)
{
    TREEPROF_END(span);
    leaf();
    return NULL;
}

static void from_callee(void)
{
    treeprof_span span = TREEPROF_BEGIN("handed down");
    finish(&span);
    leaf();
}

static void elsewhere(void)
{
    pthread_t thread;
    treeprof_span span = TREEPROF_BEGIN("handed over");
    pthread_create(&thread, NULL, finish, &span);
    pthread_join(thread, NULL);
    leaf();
}

int main(void)
{
    out_of_order();
    twice();
    for (int i = 0; i < 3; i++)
        never();
    from_callee();
    elsewhere();
    leaf();
    return 0;
}
