/*
 * A program that limits its own address space can still allocate, and is still recorded.
 *
 * native: yes
 * tree:
 *   main
 *     allocate x2
 */
#include "testing.h"

#include <sys/resource.h>

static NOINLINE void allocate(void)
{
    void *volatile memory = malloc(100 << 20);
    printf("%d\n", memory != NULL);
    free(memory);
}

int main(void)
{
    REQUIRE(prlimit(0, RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}, NULL) == 0);
    allocate();
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){150 << 20, 150 << 20}) == 0);
    allocate();
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){2, 1}) == -1 && errno == EINVAL);
    return 0;
}
