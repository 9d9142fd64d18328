/*
 * The kernel, without libc: a program may replace write or mmap with instrumented functions of its
 * own, and errno must not change. Calls return a negative errno.
 */
#ifndef SHIM_OS_SYSTEM_H
#define SHIM_OS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define SWAP_IF(place, expected, value)                                                \
    __atomic_compare_exchange_n(&(place), &(expected), value, false, __ATOMIC_ACQ_REL, \
                                __ATOMIC_ACQUIRE)
/* A compiler barrier: a signal handler, or a reader after SIGKILL, sees the stores in order. */
#define IN_ORDER() __atomic_signal_fence(__ATOMIC_SEQ_CST)
/* Puts an item at the head of a list that several threads add to. */
#define PUSH_SHARED(head, item, link) \
    do {                              \
        (item)->link = LOAD(head);    \
    } while (!SWAP_IF(head, (item)->link, item))

/* The stack pointer of the calling function, as it was at the call. */
#define CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#define CALLER_PC() ((uintptr_t)__builtin_return_address(0))

/* No page is smaller, so an aligned block of this size is either wholly readable or not at all. */
#define MIN_PAGE_SIZE 4096UL

/* For a spin loop. */
ALWAYS_INLINE void cpu_relax(void)
{
#if defined(__x86_64__)
    __asm__ volatile("pause");
#else
    __asm__ volatile("yield");
#endif
}

long system_call(long number, long a, long b, long c, long d, long e, long f);
#define SYS_WITH(number, a, b, c, d, e, f, ...) \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
/* For example SYS(SYS_close, fd). */
#define SYS(...) SYS_WITH(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline bool system_failed(long result)
{
    return (unsigned long)result > -4096UL;
}

/* Close-on-exec, and never 0, 1 or 2, which a program that closed them may still write to. */
int system_open(const char *path, int flags, int mode);
/* Reads a small file and adds a NUL. Its length, or 0. */
size_t system_read_file(const char *path, char *text, size_t size);
long system_write_all(int fd, const void *bytes, size_t size);
uint64_t system_limit(int resource);

void *system_map(size_t size); /* Zeroed private memory, or NULL. */
void system_unmap(void *memory, size_t size);

bool system_can_read(const uintptr_t *word);

uint64_t signals_block(void); /* Blocks all, and returns the old mask. */
void signals_restore(uint64_t mask);
bool on_signal_stack(void);

void system_sleep(uint64_t ns);
/* Takes a lock, or returns false after about this many milliseconds: hooks must never hang. */
bool lock_within(uint32_t *lock, unsigned milliseconds);
void unlock(uint32_t *lock);

#endif
