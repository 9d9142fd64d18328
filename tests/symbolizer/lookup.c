/*
 * lookup function|frames|variable FILE [BUILD_ID | SIZE MODIFIED_NS]: prints what the symbolizer
 * says about each hexadecimal address on stdin, a line for each, then any warning on stderr.
 * lookup demangle: the same for names.
 */
#include "symbolizer/demangle.h"
#include "symbolizer/symbolizer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void look_up(struct symbol_module *module, const char *kind, uint64_t address)
{
    struct source_place places[64] = {0};
    size_t count;
    if (strcmp(kind, "frames") == 0) {
        count = symbol_module_frames(module, address, places, 64);
    } else if (strcmp(kind, "variable") == 0) {
        places->name = symbol_module_variable(module, address, &places->address);
        count = places->name != NULL;
    } else {
        count = symbol_module_function(module, address, places);
    }
    for (struct source_place *place = places; place < places + count; place++)
        printf("%s\t%s\t%s\t%u\t%" PRIu64 "\t%s\t%u\t", place->name, or_empty(place->mangled),
               or_empty(place->file), place->line, place->address, or_empty(place->at_file),
               place->at_line);
    putchar('\n');
}

static int demangle_lines(void)
{
    static char line[65536];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        char *text = demangle(line);
        puts(text ? text : line);
        free(text);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return demangle_lines();
    uint8_t build_id[64];
    struct module_identity identity = {.path = argv[2], .build_id = build_id};
    for (const char *at = argv[3]; argc == 4 && at[0] && at[1]; at += 2)
        build_id[identity.build_id_length++] =
            (uint8_t)strtoul((char[]){at[0], at[1], 0}, NULL, 16);
    if (argc == 5) {
        identity.size = strtoull(argv[3], NULL, 10);
        identity.modified_ns = strtoull(argv[4], NULL, 10);
    }
    struct symbolizer *symbolizer = symbolizer_create();
    struct symbol_module *module = symbolizer_module(symbolizer, &identity);
    for (char line[32]; fgets(line, sizeof line, stdin);)
        look_up(module, argv[1], strtoull(line, NULL, 16));
    fputs(or_empty(symbol_module_warning(module)), stderr);
    symbolizer_free(symbolizer);
    return 0;
}
