#include "testing.h"

#include <setjmp.h>

static jmp_buf buffer;

LEAF(after)

static NOINLINE void inner(void)
{
    longjmp(buffer, 1);
}

static NOINLINE void outer(void)
{
    inner();
}

int main(void)
{
    for (volatile int i = 0; i < 3; i++) {
        if (!_setjmp(buffer))
            outer();
        after();
    }
    return 0;
}
