/*
 * A million distinct tags, half of them strings.
 */
#include "testing.h"

#include <treeprof.h>

LEAF(leaf)

int main(void)
{
    for (int i = 0; i < 500000; i++) {
        char text[32];
        snprintf(text, sizeof text, "request %d", i);
        TREEPROF_SPAN_TAGGED("by number", i);
        TREEPROF_SPAN_TAGGED("by text", text);
        leaf();
    }
    note_memory();
    return 0;
}
