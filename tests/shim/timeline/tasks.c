#include "testing.h"
#include "treeprof.h"

#include <setjmp.h>

static jmp_buf landing;

static NOINLINE void work(void)
{
    TREEPROF_SPAN("inner");
    printf("work ");
}

static NOINLINE void escape(void)
{
    TREEPROF_SPAN("abandoned");
    longjmp(landing, 1);
}

int main(void)
{
    TREEPROF_SPAN("outer");
    work();
    if (!setjmp(landing))
        escape();
    treeprof_span span = TREEPROF_BEGIN("a");
    TREEPROF_PIVOT(&span, "b");
    TREEPROF_END(&span);
    return 0;
}
