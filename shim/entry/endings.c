/* These run in signal handlers and after vfork too, so they take no lock. */
#include "shim/entry/endings.h"

#include "shim/features/sampling/sampling.h"
#include "shim/file/launcher.h"
#include "shim/file/output.h"
#include "shim/os/lookup.h"
#include "shim/os/system.h"
#include "shim/process/finish.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define WRAPPED(each)                                                                         \
    each(_exit) each(_Exit) each(execve) each(execv) each(execvp) each(execvpe) each(fexecve) \
        each(execveat)

WRAPPED(DECLARE_NEXT)

void endings_prepare(void)
{
    WRAPPED(PREPARE_NEXT);
}

#define WRAP_EXIT(name)                      \
    EXPORT void name(int status)             \
    {                                        \
        finish_at_direct_exit(status);       \
        ((void (*)(int))NEXT(name))(status); \
        __builtin_unreachable();             \
    }

WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)

static void before_exec(const char *program, char *const *environment)
{
    output_warn_if_root_changed();
    launcher_add_exec(program, environment);
    finish_before_exec();
    sampling_before_exec();
}

/* exec returns only if it failed. */
#define WRAP_EXEC(name, parameters, program, environment, ...)       \
    EXPORT int name parameters                                       \
    {                                                                \
        before_exec(program, environment);                           \
        int result = ((__typeof__(&(name)))NEXT(name))(__VA_ARGS__); \
        finish_cancel_exec();                                        \
        return result;                                               \
    }

typedef char *const *words;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
WRAP_EXEC(execve, (const char *path, words argv, words envp), path, envp, path, argv, envp)
WRAP_EXEC(execv, (const char *path, words argv), path, environ, path, argv)
WRAP_EXEC(execvp, (const char *file, words argv), file, environ, file, argv)
WRAP_EXEC(execvpe, (const char *file, words argv, words envp), file, envp, file, argv, envp)
WRAP_EXEC(fexecve, (int fd, words argv, words envp), NULL, envp, fd, argv, envp)
WRAP_EXEC(execveat, (int fd, const char *path, words argv, words envp, int flags), NULL, envp, fd,
          path, argv, envp, flags)

/* For the forms that take their arguments one by one. `exec` is execve or execvpe. */
static int exec_list(__typeof__(&execve) exec, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    while (va_arg(counted, char *))
        count++;
    va_end(counted);
    char **argv = (char **)__builtin_alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define WRAP_EXEC_LIST(name, exec, has_environment)                       \
    EXPORT int name(const char *path, const char *first, ...)             \
    {                                                                     \
        va_list rest;                                                     \
        va_start(rest, first);                                            \
        int result = exec_list(exec, path, first, rest, has_environment); \
        va_end(rest);                                                     \
        return result;                                                    \
    }

WRAP_EXEC_LIST(execl, execve, false)
WRAP_EXEC_LIST(execle, execve, true)
WRAP_EXEC_LIST(execlp, execvpe, false)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
