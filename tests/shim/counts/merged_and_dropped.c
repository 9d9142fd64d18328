/* Calls `target` in so many threads that the last are merged, and once where it is dropped. */
#include "testing.h"

LEAF(target)

static UNTRACED void *in_thread(void *unused)
{
    target();
    return unused;
}

int main(void)
{
    for (int i = 0; i < 1100; i++)
        run_thread(in_thread, NULL);
    pid_t child = vfork();
    if (child == 0) {
        target();
        _exit(0);
    }
    await_success(child);
    return 0;
}
