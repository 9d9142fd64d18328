/* Prints the shim's unwind rule for each hexadecimal address on stdin, in the library given. */
#include "shim/core/unwind/unwinder.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static const char *const bases[] = {"pc", "sp", "fp", "other", "cfa", "?"};
    static const char *const kinds[] = {"none", "call", "signal", "outermost"};
    struct link_map *library = NULL;
    if (argc != 2 || dlinfo(dlopen(argv[1], RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&library) != 0)
        return 1;
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        struct rule rule = {0};
        unwinder_describe(library->l_addr + strtoull(line, NULL, 16), &(struct peeker){0}, &rule);
        fputs(kinds[rule.kind], stdout);
        for (const struct term *term = rule.caller; term < rule.caller + REGISTER_COUNT; term++)
            printf(term->loaded ? " [%s%+d]" : " %s%+d", bases[term->base], (int)term->offset);
        putchar('\n');
    }
    return 0;
}
