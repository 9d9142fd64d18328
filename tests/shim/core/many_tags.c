/*
 * Usage: many_tags ROUNDS. Each round makes two new tags: a number and a string.
 */
#include "testing.h"

#include <treeprof.h>

LEAF(leaf)

int main(int argc, char **argv)
{
    for (int i = (int)number(argv[argc - 1]); i > 0; i--) {
        char text[32];
        snprintf(text, sizeof text, "request %d", i);
        TREEPROF_SPAN_TAGGED("by number", i);
        TREEPROF_SPAN_TAGGED("by text", text);
        leaf();
    }
    note_memory();
    return 0;
}
