/*
 * Stands in for libomp, which the aarch64 tests lack, to pass a region's body any number of
 * arguments. With -DRUNTIME it is the runtime.
 */
#include "testing.h"

#include <stdarg.h>
#include <stdint.h>

typedef void body(int *global_thread, int *team_thread, ...);
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void __kmpc_fork_call(void *location, int count, body *code, ...);

#ifdef RUNTIME
void __kmpc_fork_call(void *location, int count, body *code, ...)
{
    REQUIRE(!location && count == 1);
    va_list list;
    va_start(list, code);
    code(&(int){5}, &(int){6}, va_arg(list, void *));
    va_end(list);
}
#else
static long passed;

static void check(int *global_thread, int *team_thread, ...)
{
    REQUIRE(*global_thread == 5 && *team_thread == 6);
    REQUIRE((uintptr_t)__builtin_frame_address(0) % 16 == 0);
    va_list list;
    va_start(list, team_thread);
    for (long i = 1; i <= passed; i++)
        REQUIRE(va_arg(list, long) == i);
    va_end(list);
}

int main(void)
{
    for (passed = 0; passed <= 12; passed++)
        __kmpc_fork_call(NULL, (int)passed, check, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L, 11L,
                         12L);
    return 0;
}
#endif
