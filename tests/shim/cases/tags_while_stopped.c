/*
 * Tags that pass while recording is stopped leave room for what is recorded later.
 *
 * settings: max_memory=2M
 * tree:
 *   main
 *     later
 */
#include "testing.h"
#include "treeprof.h"

LEAF(later)

int main(void)
{
    treeprof_stop();
    for (int i = 0; i < 60000; i++) {
        char tag[32];
        snprintf(tag, sizeof tag, "request %d", i);
        TREEPROF_SPAN_TAGGED("serve", (const char *)tag);
    }
    treeprof_start();
    later();
    return 0;
}
