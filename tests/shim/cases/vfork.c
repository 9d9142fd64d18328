/*
 * The calls of a vfork child, which borrows the parent's memory, leave the parent's path intact.
 *
 * native: yes
 * dropped: vfork_calls
 * tree:
 *   main
 *     spawn x2
 *       in_parent x2
 *     after
 * check: dropped("vfork_calls") == 6
 */
#include "testing.h"

LEAF(prepare)
LEAF(in_parent)
LEAF(after)

static NOINLINE void launch(const char *program)
{
    prepare();
    execl(program, program, NULL);
    _exit(0);
}

static NOINLINE void in_child(const char *program)
{
    launch(program);
}

static NOINLINE void spawn(const char *program)
{
    pid_t child = vfork();
    if (child == 0)
        in_child(program);
    in_parent();
    await_success(child);
}

int main(void)
{
    spawn("/bin/true");
    spawn("/no/such/program");
    after();
    return 0;
}
