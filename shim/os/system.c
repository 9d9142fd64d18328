#include "shim/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#if defined(__x86_64__)
long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}
#else
long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}
#endif

int system_open(const char *path, int flags, int mode)
{
    long fd = SYS(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, mode);
    if (fd < 0 || fd > 2)
        return (int)fd;
    long higher = SYS(SYS_fcntl, fd, F_DUPFD_CLOEXEC, 3);
    SYS(SYS_close, fd);
    return (int)higher;
}

size_t system_read_file(const char *path, char *text, size_t size)
{
    long length = 0;
    int fd = system_open(path, O_RDONLY, 0);
    if (fd >= 0) {
        length = SYS(SYS_read, fd, text, size - 1);
        length = length < 0 ? 0 : length;
        SYS(SYS_close, fd);
    }
    text[length] = '\0';
    return (size_t)length;
}

long system_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        long written = SYS(SYS_write, fd, (const char *)bytes + done, size - done);
        if (written < 0 && written != -EINTR)
            return written;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

uint64_t system_limit(int resource)
{
    uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};
    SYS(SYS_prlimit64, 0, resource, NULL, limits);
    return limits[0];
}

void *system_map(size_t size)
{
    long memory = SYS(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return system_failed(memory) ? NULL : (void *)memory;
}

void system_unmap(void *memory, size_t size)
{
    SYS(SYS_munmap, memory, size);
}

/* The kernel reads the signal set, failing with EFAULT, before it rejects the invalid operation. */
bool system_can_read(const uintptr_t *word)
{
    return SYS(SYS_rt_sigprocmask, -1, word, NULL, sizeof(uint64_t)) == -EINVAL;
}

uint64_t signals_block(void)
{
    uint64_t all = UINT64_MAX, old = 0;
    SYS(SYS_rt_sigprocmask, SIG_SETMASK, &all, &old, sizeof all);
    return old;
}

void signals_restore(uint64_t mask)
{
    SYS(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

bool on_signal_stack(void)
{
    stack_t stack = {0};
    SYS(SYS_sigaltstack, NULL, &stack);
    return stack.ss_flags & SS_ONSTACK;
}

void system_sleep(uint64_t ns)
{
    struct timespec length = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    SYS(SYS_nanosleep, &length, NULL);
}

bool lock_within(uint32_t *lock, unsigned milliseconds)
{
    enum {
        SPINS = 200,
        SLEEPS_PER_MILLISECOND = 10
    };
    for (unsigned tries = 0; tries < SPINS + milliseconds * SLEEPS_PER_MILLISECOND; tries++) {
        if (!LOAD(*lock) && !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
            return true;
        if (tries >= SPINS)
            system_sleep(50000);
    }
    return false;
}

void unlock(uint32_t *lock)
{
    PUBLISH(*lock, 0);
}
