#include "cli/browser.h"

#include "cli/folders.h"
#include "cli/messages.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The file stays, since a browser reads it late and again at each reload. */
bool browser_choose_path(const char **path, struct error *error)
{
    static char made[PATH_MAX];
    if (*path)
        return strcmp(*path, "-") != 0 || fail(error, "--open needs a file, not standard output");
    char *folder = folder_in_tmp(error);
    if (!folder)
        return false;
    snprintf(made, sizeof made, "%s/page-XXXXXX.html", folder);
    free(folder);
    int fd = mkstemps(made, strlen(".html"));
    if (fd < 0)
        return fail(error, "can't create %s: %s", made, strerror(errno));
    close(fd);
    *path = made;
    return true;
}

bool browser_open(const char *path, struct error *error)
{
    /* By convention BROWSER is a list with colons, and a command may have arguments and a %s. */
    static const char script[] = "b=${BROWSER:-xdg-open}; exec ${b%%[:%]*} \"$1\"";
    char *whole = realpath(path, NULL);
    const char *file = whole ? whole : path;
    const char *arguments[] = {"sh", "-c", script, "sh", file, NULL};
    cli_note("opening %s", file);
    signal(SIGCHLD, SIG_DFL); /* If ignored, there is no status. */
    pid_t pid;
    int status = -1;
    if (posix_spawn(&pid, "/bin/sh", NULL, NULL, (char *const *)arguments, environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (status != 0)
        fail(error, "%s is written, but no browser showed it; open it yourself, or set BROWSER",
             file);
    free(whole);
    return status == 0;
}
