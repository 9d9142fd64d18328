#include "report/embedded/guard.h"

#include "base/memory.h"

#include <errno.h>
#include <setjmp.h>

static _Thread_local jmp_buf *innermost;

static void give_up(void)
{
    longjmp(*innermost, 1);
}

int reader_guarded(int (*work)(void *context), void *context)
{
    jmp_buf here;
    jmp_buf *outer = innermost;
    if (setjmp(here)) {
        innermost = outer;
        errno = ENOMEM;
        return -1;
    }
    innermost = &here;
    memory_on_exhaustion(give_up);
    int result = work(context);
    innermost = outer;
    return result;
}
