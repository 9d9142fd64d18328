/*
 * Allocates and frees as the script on stdin says, one step at a time, on several threads.
 * A line is: THREAD SITE VERB SLOT FORM SIZE.
 */
#include "testing.h"

#include <malloc.h>
#include <new>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <treeprof.h>

enum {
    THREADS = 3,
    SLOTS = 4096,
    FIRST_NEW = 6 /* The forms before it are C's. */
};

struct step {
    int thread, site;
    char verb;
    int slot, form;
    size_t size;
};

static struct step now;
static void *blocks[SLOTS];
static struct {
    pthread_t handle;
    sem_t turn;
} workers[THREADS];
static sem_t done;
static const std::align_val_t ALIGN{64};

HELPER __attribute__((always_inline)) void *allocate(int form, size_t size)
{
    void *memory = NULL;
    switch (form) {
    case 0:
        return malloc(size);
    case 1:
        return calloc(size, 1);
    case 2:
        return posix_memalign(&memory, 64, size) == 0 ? memory : NULL;
    case 3:
        return aligned_alloc(64, size);
    case 4:
        return memalign(64, size);
    case 5:
        return valloc(size);
    case 6:
        return operator new(size);
    case 7:
        return operator new[](size);
    case 8:
        return operator new(size, std::nothrow);
    case 9:
        return operator new[](size, std::nothrow);
    case 10:
        return operator new(size, ALIGN);
    case 11:
        return operator new[](size, ALIGN);
    case 12:
        return operator new(size, ALIGN, std::nothrow);
    default:
        return operator new[](size, ALIGN, std::nothrow);
    }
}

/* An odd slot takes the form of delete that is given the size. */
HELPER void release(void *memory, int form, size_t size, bool sized)
{
    switch (form) {
    case 6:
        return sized ? operator delete(memory, size) : operator delete(memory);
    case 7:
        return sized ? operator delete[](memory, size) : operator delete[](memory);
    case 8:
        return operator delete(memory, std::nothrow);
    case 9:
        return operator delete[](memory, std::nothrow);
    case 10:
        return sized ? operator delete(memory, size, ALIGN) : operator delete(memory, ALIGN);
    case 11:
        return sized ? operator delete[](memory, size, ALIGN) : operator delete[](memory, ALIGN);
    case 12:
        return operator delete(memory, ALIGN, std::nothrow);
    case 13:
        return operator delete[](memory, ALIGN, std::nothrow);
    default:
        return free(memory);
    }
}

HELPER __attribute__((always_inline)) void act(void)
{
    void **block = &blocks[now.slot];
    volatile size_t too_large = SIZE_MAX / 4;
    if (now.verb == 'a') {
        *block = allocate(now.form, now.size);
        bool is_aligned = (now.form >= 2 && now.form < FIRST_NEW) || now.form >= 10;
        REQUIRE(*block && (uintptr_t)*block % (is_aligned ? 64 : 1) == 0);
    } else if (now.verb == 'r') {
        REQUIRE(*block = realloc(*block, now.size));
    } else if (now.verb == 'x') {
        REQUIRE(!realloc(*block, too_large) && errno == ENOMEM);
    } else {
        release(*block, now.form, now.size, now.slot % 2);
    }
}

#define SITE(name)                      \
    extern "C" NOINLINE void name(void) \
    {                                   \
        act();                          \
        __asm__ volatile("# " #name);   \
    }
SITE(site0)
SITE(site1)
SITE(site2)
SITE(site3)

extern "C" void *work(void *turn)
{
    static void (*const sites[])(void) = {site0, site1, site2, site3};
    while (turn) {
        while (sem_wait((sem_t *)turn) != 0)
            continue;
        if (now.verb == 'e')
            break;
        sites[now.site]();
        sem_post(&done);
    }
    return NULL;
}

HELPER void start_workers(void)
{
    for (auto &worker : workers) {
        sem_init(&worker.turn, 0, 0);
        worker.handle = start_thread(work, &worker.turn);
    }
}

HELPER void follow(void)
{
    if (now.verb == 'R') {
        treeprof_reset();
    } else if (now.verb == 'T') {
        REQUIRE(treeprof_take("taken.snapshot") == 0);
    } else if (now.verb == 'S') {
        treeprof_stop();
    } else if (now.verb == 'G') {
        treeprof_start();
    } else if (now.verb == 'K') {
        raise(SIGKILL);
    } else if (now.verb == 'F') {
        pid_t child = fork();
        if (child) {
            await_success(child);
            exit(0);
        }
        start_workers();
    } else {
        sem_post(&workers[now.thread].turn);
        while (now.verb != 'e' && sem_wait(&done) != 0)
            continue;
        if (now.verb == 'e') {
            pthread_join(workers[now.thread].handle, NULL);
            workers[now.thread].handle = start_thread(work, &workers[now.thread].turn);
        }
    }
}

int main(void)
{
    static char script[1 << 20];
    for (ssize_t length = 0, got; (got = read(0, script + length, sizeof script - 1 - length)) > 0;)
        length += got;
    /* Beyond so many, ended threads are merged. */
    for (int i = 0; i < 1010; i++)
        run_thread(work, NULL);
    sem_init(&done, 0, 0);
    start_workers();
    for (char *rest = script, *line; *(line = strsep(&rest, "\n"));) {
        now.thread = (int)strtol(line, &line, 10);
        now.site = (int)strtol(line, &line, 10);
        now.verb = line[1];
        now.slot = (int)strtol(line + 2, &line, 10);
        now.form = (int)strtol(line, &line, 10);
        now.size = strtoul(line, &line, 10);
        follow();
    }
    return 0;
}
