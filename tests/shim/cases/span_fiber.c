/*
 * A fiber has its own tree, and keeps its open span when it moves to another thread.
 *
 * tree:
 *   main
 *     leaf
 *   --- thread
 *   resume
 *     leaf
 *   --- fiber task
 *   step
 *     leaf x2
 *   leaf
 * check: not timed or find("step").wall_ns < find("step").metrics["suspended_ns"]
 */
#include "treeprof.h"

#include <pthread.h>
#include <unistd.h>

static treeprof_span step;

static void leaf(void)
{
}

static void *resume(void *fiber)
{
    usleep(200000);
    treeprof_fiber_switch(fiber);
    leaf();
    TREEPROF_END(&step);
    leaf();
    treeprof_fiber_switch(NULL);
    leaf();
    return NULL;
}

int main(void)
{
    treeprof_fiber *fiber = treeprof_fiber_create("task");
    treeprof_fiber_switch(fiber);
    step = TREEPROF_BEGIN("step");
    leaf();
    treeprof_fiber_switch(NULL);
    leaf();
    pthread_t thread;
    pthread_create(&thread, NULL, resume, fiber);
    pthread_join(thread, NULL);
    treeprof_fiber_destroy(fiber);
    treeprof_fiber_destroy(NULL);
    return 0;
}
