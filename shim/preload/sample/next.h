/* What the wrappers need from libc. */
#ifndef SHIM_PRELOAD_SAMPLE_NEXT_H
#define SHIM_PRELOAD_SAMPLE_NEXT_H

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The function that this object's own of that name hides. */
#define NEXT(name)                                              \
    ({                                                          \
        static void *next;                                      \
        void *found = __atomic_load_n(&next, __ATOMIC_RELAXED); \
        if (!found) {                                           \
            found = dlsym(RTLD_NEXT, #name);                    \
            __atomic_store_n(&next, found, __ATOMIC_RELAXED);   \
        }                                                       \
        (__typeof__(name) *)found;                              \
    })

/* These go past any mmap of the program's own, and leave errno alone. NULL without memory. */
static inline void *pages_map(size_t size)
{
    int saved_errno = errno;
    long pages =
        syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
    errno = saved_errno;
    return pages == -1 ? NULL : (void *)pages;
}

static inline void pages_unmap(void *pages, size_t size)
{
    syscall(SYS_munmap, pages, size);
}

#endif
