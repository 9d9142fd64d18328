/* A million distinct tags, as numbers or as strings, or a million times the same string. */
#include "treeprof.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    TREEPROF_SPAN("all");
    for (int i = 0; argc > 2 && i < atoi(argv[2]); i++) {
        char text[64];
        snprintf(text, sizeof text, "a rather long tag, number %d", argv[1][0] == 'r' ? 0 : i);
        if (argv[1][0] == 'n') {
            TREEPROF_SPAN_TAGGED("item", i);
        } else {
            TREEPROF_SPAN_TAGGED("item", text);
        }
    }
    return 0;
}
