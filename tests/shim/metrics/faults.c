#include "known.h"

#include <sys/mman.h>

static long page;

NOINLINE void touch(volatile char *memory)
{
    *memory = 1;
}

NOINLINE void peek(volatile char *memory)
{
    (void)*memory;
}

NOINLINE void compute(void)
{
    for (volatile int i = 0; i < 3000; i++)
        ;
}

NOINLINE void load(volatile char *file, int pages)
{
    ACCOUNTED(for (int i = 0; i < pages; i++)(void) file[i * page]);
}

HELPER char *map(int pages, int fd)
{
    char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, pages * page, fd < 0 ? MADV_NOHUGEPAGE : MADV_RANDOM);
    return memory;
}

int main(void)
{
    page = sysconf(_SC_PAGESIZE);
    char *written = map(2000, -1), *zeros = map(2000, -1);
    for (int i = 0; i < 2000; i++) {
        touch(written + i * page);
        peek(zeros + i * page);
        compute();
    }
    int fd = open("pages", O_RDWR | O_CREAT, 0600);
    REQUIRE(write(fd, written, 40 * page) == 40 * page && fsync(fd) == 0);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    load(map(40, fd), 40);
}
