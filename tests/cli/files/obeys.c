/* Carries out its arguments in turn. */
#include "testing.h"
#include "treeprof.h"

#include <signal.h>
#include <sys/syscall.h>

LEAF(step)

static NOINLINE void pause_for_line(void)
{
    char byte;
    REQUIRE(write(STDOUT_FILENO, "ready\n", 6) == 6);
    while (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n')
        ;
}

HELPER void exec_by(const char *form, char *path)
{
    char *argv[] = {path, "steps", "2", NULL};
    if (!strcmp(form, "execl"))
        execl(path, path, "steps", "2", NULL);
    else if (!strcmp(form, "execle"))
        execle(path, path, "steps", "2", NULL, environ);
    else if (!strcmp(form, "execlp"))
        execlp(path, path, "steps", "2", NULL);
    else if (!strcmp(form, "execv"))
        execv(path, argv);
    else if (!strcmp(form, "execve"))
        execve(path, argv, environ);
    else if (!strcmp(form, "execvp"))
        execvp(path, argv);
    else if (!strcmp(form, "execvpe"))
        execvpe(path, argv, environ);
    else if (!strcmp(form, "execveat"))
        execveat(AT_FDCWD, path, argv, environ, 0);
    else
        fexecve(open(path, O_RDONLY), argv, environ);
    REQUIRE(errno == ENOENT);
}

/* The child carries out the rest. With "wait", the parent waits for it before it exits. */
HELPER void fork_and_exit(const char *how)
{
    pid_t child = fork();
    if (child == 0)
        return;
    if (!strcmp(how, "wait"))
        waitpid(child, NULL, 0);
    if (!strcmp(how, "die"))
        raise(SIGKILL);
    exit(0);
}

HELPER void add_keys(long count)
{
    for (long i = 0; i < count; i++) {
        char key[32];
        snprintf(key, sizeof key, "key%ld", i);
        treeprof_metadata(key, "value");
    }
}

HELPER void end_by(const char *verb, int code)
{
    if (!strcmp(verb, "exit"))
        exit(code);
    if (!strcmp(verb, "_exit"))
        _exit(code);
    if (!strcmp(verb, "_Exit"))
        _Exit(code);
    if (!strcmp(verb, "syscall"))
        syscall(SYS_exit_group, code);
    REQUIRE(!strcmp(verb, "raise") && raise(code) == 0);
}

HELPER void obey(const char *verb, char *object)
{
    if (!strcmp(verb, "steps"))
        for (long i = number(object); i > 0; i--)
            step();
    else if (!strcmp(verb, "pause"))
        pause_for_line();
    else if (!strcmp(verb, "sleep"))
        usleep((unsigned)number(object) * 1000);
    else if (!strcmp(verb, "fork"))
        fork_and_exit(object);
    else if (!strcmp(verb, "chroot"))
        REQUIRE(chroot(object) == 0);
    else if (!strcmp(verb, "closefrom"))
        closefrom((int)number(object));
    else if (!strcmp(verb, "keys"))
        add_keys(number(object));
    else if (!strcmp(verb, "take"))
        REQUIRE(treeprof_take(object) == 0);
    else if (!strcmp(verb, "snapshot"))
        puts(treeprof_snapshot(object) == 0 ? "written" : strerror(errno));
    else if (strstr(verb, "exec"))
        exec_by(verb, object);
    else
        end_by(verb, (int)number(object));
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        obey(argv[i], argv[i + 1]);
}
