/*
 * Some libraries find the auxiliary vector by walking past the end of the environment.
 *
 * tree:
 *   main
 */
#include "testing.h"

#include <elf.h>

int main(void)
{
    char **variable = environ;
    while (*variable++)
        continue;
    for (Elf64_auxv_t *entry = (Elf64_auxv_t *)variable; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == AT_PAGESZ)
            printf("%lu\n", entry->a_un.a_val);
    return 0;
}
