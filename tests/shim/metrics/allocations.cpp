#include "known.h"

#include <malloc.h>
#include <stdint.h>
#include <treeprof.h>

struct alignas(256) Wide {
    char bytes[512];
};

static volatile size_t too_much = SIZE_MAX / 2;

template <typename T> HELPER T *used(T *memory, uintptr_t alignment = 8)
{
    REQUIRE(memory && (uintptr_t)memory % alignment == 0);
    __asm__ volatile("" : : "r"(memory) : "memory");
    return memory;
}

NOINLINE void plain()
{
    free(used(malloc(100)));
}

NOINLINE void resized()
{
    char *memory = used((char *)calloc(10, 7));
    REQUIRE(memory[69] == 0);
    memory[69] = 'x';
    memory = used((char *)realloc(memory, 3000));
    REQUIRE(memory[69] == 'x');
    free(used(reallocarray(memory, 4, 1000)));
}

NOINLINE void aligned()
{
    void *memory;
    REQUIRE(posix_memalign(&memory, 128, 1) == 0);
    free(used(memory, 128));
    free(used(aligned_alloc(512, 1024), 512));
    free(used(memalign(1024, 10), 1024));
    free(used(valloc(100), 4096));
}

NOINLINE void objects()
{
    delete used(new long);
    delete[] used(new char[300]);
    delete used(new Wide, 256);
}

NOINLINE void copied()
{
    free(used(strdup(used("1234567", 1))));
}

NOINLINE void failed()
{
    void *volatile memory = malloc(too_much);
    REQUIRE(!memory);
    REQUIRE(posix_memalign((void **)&memory, 3, 8) == EINVAL);
}

NOINLINE void *worker(void *)
{
    for (int i = 0; i < 50000; i++)
        plain();
    return nullptr;
}

NOINLINE void paused()
{
    treeprof_stop();
    plain();
    treeprof_start();
    TREEPROF_SUPPRESS_IF(true);
    plain();
}

int main(int count, char **)
{
    plain();
    treeprof_reset();
    for (int i = 0; i < 1000; i++)
        plain();
    resized();
    aligned();
    objects();
    copied();
    failed();
    paused();
    pthread_t first = start_thread(worker, nullptr), second = start_thread(worker, nullptr);
    pthread_join(first, nullptr);
    pthread_join(second, nullptr);
    if (count > 1 && fork() == 0)
        plain();
    wait(nullptr);
}
