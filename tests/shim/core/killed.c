/*
 * Busy threads that note their calls in a shared file, until they are killed. One keeps making new
 * paths, so that kills also hit the slow path.
 */
#include "testing.h"

#include <sys/mman.h>

enum {
    THREADS = 3
};

static volatile struct counts {
    long outer, inner;
} * counts;

static NOINLINE void inner(volatile struct counts *own)
{
    own->inner++;
}

static NOINLINE void outer(volatile struct counts *own, unsigned turns, int levels);

static NOINLINE void detour(volatile struct counts *own, unsigned turns, int levels)
{
    outer(own, turns, levels);
}

static NOINLINE void outer(volatile struct counts *own, unsigned turns, int levels)
{
    own->outer++;
    inner(own);
    if (levels > 0)
        (turns % 2 ? outer : detour)(own, turns / 2, levels - 1);
}

static UNTRACED __attribute__((noreturn)) void work(int index)
{
    unsigned long seed = index;
    for (;;) {
        outer(&counts[index], next_random(&seed), index == 0 ? 8 : index);
        if (index == 0)
            for (int i = 0; i < 20000; i++)
                __asm__ volatile("");
    }
}

static void *first(void *unused)
{
    work(0);
    return unused;
}

static void *second(void *unused)
{
    work(1);
    return unused;
}

static void *third(void *unused)
{
    work(2);
    return unused;
}

int main(int argc, char **argv)
{
    counts = mmap(NULL, THREADS * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED,
                  open(argv[argc - 1], O_RDWR), 0);
    REQUIRE(counts != MAP_FAILED);
    REQUIRE(write(STDOUT_FILENO, "started\n", 8) == 8);
    start_thread(first, NULL);
    start_thread(second, NULL);
    start_thread(third, NULL);
    sleep_ms(100000);
    return 0;
}
