/*
 * A sample that arrives inside one of the program's handlers needs room for a second signal frame
 * on that stack, or the kernel kills the program. So a small signal stack is swapped for a larger
 * one, while sigaltstack goes on reporting the program's.
 */
#include "shim/os/system.h"
#include "shim/preload/sample/next.h"

#include <pthread.h>
#include <signal.h>

enum {
    SMALL_SIZE = 32 * 1024,
    SUBSTITUTE_SIZE = 2 * SMALL_SIZE
};

static THREAD_LOCAL void *substitute;
static THREAD_LOCAL stack_t replaced;
static pthread_key_t end_of_thread;
static bool has_key;

/* The next sigaltstack is not looked up: this may be a signal handler, where dlsym is unsafe. */
static int kernel_sigaltstack(const stack_t *stack, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, stack, old);
}

static void free_substitute(void *unused)
{
    (void)unused;
    stack_t current;
    if (kernel_sigaltstack(NULL, &current) != 0 ||
        (current.ss_sp == substitute && kernel_sigaltstack(&replaced, NULL) != 0))
        return;
    pages_unmap(substitute, SUBSTITUTE_SIZE);
    substitute = NULL;
}

__attribute__((constructor)) static void create_key(void)
{
    has_key = pthread_key_create(&end_of_thread, free_substitute) == 0;
}

static void enlarge(const stack_t *stack)
{
    if (!substitute) {
        substitute = pages_map(SUBSTITUTE_SIZE);
        if (substitute && has_key)
            pthread_setspecific(end_of_thread, substitute);
    }
    if (!substitute)
        return;
    replaced = *stack;
    kernel_sigaltstack(
        &(stack_t){.ss_sp = substitute, .ss_flags = stack->ss_flags, .ss_size = SUBSTITUTE_SIZE},
        NULL);
}

EXPORT int sigaltstack(const stack_t *restrict stack, stack_t *restrict old)
{
    /* The kernel judges the program's own request first, so that errors stay the same. */
    if (kernel_sigaltstack(stack, old) != 0)
        return -1;
    if (old && substitute && old->ss_sp == substitute) {
        old->ss_sp = replaced.ss_sp;
        old->ss_size = replaced.ss_size;
    }
    stack_t current;
    if (stack && kernel_sigaltstack(NULL, &current) == 0 && !(current.ss_flags & SS_DISABLE) &&
        current.ss_size < SMALL_SIZE)
        enlarge(&current);
    return 0;
}
