/* A child and a grandchild of the bare system call, and a vfork child, which is no fork. */
#include "testing.h"

#include <signal.h>
#include <sys/syscall.h>

LEAF(in_parent)
LEAF(in_child)
LEAF(in_grandchild)

static UNTRACED int is_child(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child != 0)
        await_success(child);
    return child == 0;
}

int main(void)
{
    if (is_child()) {
        in_child();
        if (is_child())
            in_grandchild();
        return 0;
    }
    if (vfork() == 0) {
        in_child();
        _exit(0);
    }
    in_parent();
    return 0;
}
