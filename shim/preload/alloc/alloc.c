/* libtreeprof-alloc.so: passes each allocation on to the real allocator, and tells the shim. */
#include "internal/allocations.h"
#include "shim/os/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* reallocarray, strdup and the C++ library's operator new call these. */
#define WRAPPED(X) \
    X(free)        \
    X(realloc)     \
    X(calloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) X(malloc)

static struct {
#define MEMBER(name) __typeof__(name) *(name);
    WRAPPED(MEMBER)
} next;

static bool found;
static THREAD_LOCAL volatile bool finding; /* glibc declares that dlsym never calls back. */

static THREAD_LOCAL int64_t countdown = -1;    /* Bytes that the shim need not hear of. */
static THREAD_LOCAL const void *newest;        /* The thread's last allocation. */
static THREAD_LOCAL const void *caller_of_new; /* Until operator new has called malloc. */

/* Serves dlsym while the real allocator is being looked up. Each block follows its size. */
static _Alignas(max_align_t) char early[16384];
static size_t early_used;

static void *allocate_early(size_t size)
{
    const size_t unit = _Alignof(max_align_t);
    if (size < sizeof early) {
        size_t room = (size / unit + 2) * unit;
        size_t at = __atomic_fetch_add(&early_used, room, __ATOMIC_RELAXED);
        if (at + room <= sizeof early) {
            memcpy(early + at + unit - sizeof size, &size, sizeof size);
            return early + at + unit;
        }
    }
    errno = ENOMEM;
    return NULL;
}

static bool is_early(const void *memory)
{
    return (uintptr_t)memory - (uintptr_t)early < sizeof early;
}

static NEVER_INLINE bool find_allocator(void)
{
    if (finding)
        return false;
    int saved_errno = errno;
    finding = true;
#define FIND(name) next.name = (__typeof__(next.name))dlsym(RTLD_NEXT, #name);
    WRAPPED(FIND)
    finding = false;
    PUBLISH(found, true);
    errno = saved_errno;
    return true;
}

/* False only inside the look-up. */
ALWAYS_INLINE bool ready(void)
{
    return likely(LOAD(found)) || find_allocator();
}

/* Later, dlsym would clear an error that the program has yet to fetch with dlerror. */
__attribute__((constructor)) static void find_at_start(void)
{
    ready();
}

ALWAYS_INLINE void *reported_for(const void *caller, void *memory, size_t size)
{
    if (unlikely(!memory))
        return NULL;
    int64_t left = countdown - (int64_t)size; /* Stored last: a signal handler may allocate too. */
    if (left < 0)
        left = treeprof_private_allocated ? treeprof_private_allocated(memory, size, caller, left)
                                          : INT64_MAX;
    countdown = left;
    newest = memory;
    return memory;
}

/* Inlined, so the return address is the wrapper's. */
ALWAYS_INLINE void *reported(void *memory, size_t size)
{
    const void *caller = caller_of_new ? caller_of_new : __builtin_return_address(0);
    caller_of_new = NULL;
    return reported_for(caller, memory, size);
}

ALWAYS_INLINE bool may_be_tracked(const void *memory)
{
    return treeprof_private_freeing && memory &&
           (treeprof_private_tracks_all ||
            __atomic_load_n(&treeprof_private_tracked[tracked_slot((uintptr_t)memory)],
                            __ATOMIC_RELAXED));
}

/* Before the real free: after it, another thread may already have been given the address. */
ALWAYS_INLINE void report_free(const void *memory)
{
    if (may_be_tracked(memory))
        treeprof_private_freeing(memory, memory == newest);
}

static void *wrap_malloc(size_t size)
{
    return ready() ? reported(next.malloc(size), size) : allocate_early(size);
}

EXPORT void *malloc(size_t size) __attribute__((alias("wrap_malloc")));

const struct wrapped treeprof_private_malloc = {"malloc", (void (*)(void))wrap_malloc,
                                                (void (*)(void))malloc};

SHARED void *operator_new(size_t size) __asm__("_Znwm");
void *(*const treeprof_private_operator_new)(size_t) = operator_new;

bool treeprof_private_is_allocators(const void *function)
{
    Dl_info wanted, allocator;
    return ready() && dladdr(function, &wanted) && dladdr((void *)next.malloc, &allocator) &&
           wanted.dli_fbase == allocator.dli_fbase;
}

void *treeprof_private_new(size_t size, size_t second, size_t third, new_function *next_new,
                           const void *caller)
{
    newest = NULL;
    void *memory = next_new(size, second, third);
    return memory == newest ? memory : reported_for(caller, memory, size);
}

void treeprof_private_before_new(const void *caller)
{
    if (!caller_of_new) /* One form of new may call another. */
        caller_of_new = caller;
}

void treeprof_private_deleting(const void *memory)
{
    report_free(memory);
}

EXPORT void free(void *memory)
{
    report_free(memory);
    if (likely(!is_early(memory)) && ready())
        next.free(memory);
}

EXPORT void *calloc(size_t count, size_t size)
{
    if (ready())
        return reported(next.calloc(count, size), count * size);
    return allocate_early(__builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size);
}

static void *move_early(const char *memory, size_t size)
{
    void *moved = wrap_malloc(size);
    if (moved && memory) {
        size_t old_size;
        memcpy(&old_size, memory - sizeof old_size, sizeof old_size);
        memcpy(moved, memory, old_size < size ? old_size : size);
    }
    return moved;
}

EXPORT void *realloc(void *memory, size_t size)
{
    if (unlikely(is_early(memory) || (!memory && !ready())))
        return move_early(memory, size);
    if (unlikely(!ready()))
        return NULL;
    return reported(may_be_tracked(memory)
                        ? treeprof_private_reallocate(memory, size, memory == newest, next.realloc)
                        : next.realloc(memory, size),
                    size);
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t size)
{
    int error = ready() ? next.posix_memalign(memory, alignment, size) : ENOMEM;
    if (!error)
        reported(*memory, size);
    return error;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return ready() ? reported(next.aligned_alloc(alignment, size), size) : NULL;
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    return ready() ? reported(next.memalign(alignment, size), size) : NULL;
}

EXPORT void *valloc(size_t size)
{
    return ready() ? reported(next.valloc(size), size) : NULL;
}

EXPORT void *pvalloc(size_t size)
{
    return ready() ? reported(next.pvalloc(size), size) : NULL;
}
