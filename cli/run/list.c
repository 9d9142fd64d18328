/*
 * The lists to which a run's processes report. At exit a process marks its file as ended, and then
 * seals it only if the list is gone. So once the list is removed, every file is either ended, and
 * the launcher's to seal, or will be sealed by its process.
 */
#include "base/text.h"
#include "cli/messages.h"
#include "cli/run/run.h"
#include "format/writer_lock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A list must not take the place of a closed standard stream. */
static int above_streams(int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return copy;
}

static char *others_path(const struct run_list *list)
{
    return format_text("%s" LAUNCHER_OTHER_USERS_SUFFIX, list->path);
}

static void remove_lists(struct run_list *list)
{
    char *others = others_path(list);
    unlink(others);
    free(others);
    unlink(list->path);
    *strrchr(list->path, '/') = '\0';
    rmdir(list->path);
    free(list->path);
    list->path = NULL;
}

/* Others can't list the folder, so only processes that are told the name can reach their list. */
static bool create_in(const char *parent, struct run_list *list)
{
    char *folder = parent && *parent == '/' ? format_text("%s/treeprof-run-XXXXXX", parent) : NULL;
    if (folder && mkdtemp(folder) && chmod(folder, 0711) == 0)
        list->path = format_text("%s/XXXXXX", folder);
    free(folder);
    if (!list->path)
        return false;
    list->own_fd = above_streams(mkostemp(list->path, O_CLOEXEC));
    if (list->own_fd < 0) {
        remove_lists(list);
        return false;
    }
    struct flock lock = writer_lock(F_WRLCK);
    fcntl(list->own_fd, F_OFD_SETLK, &lock);
    char *others = others_path(list);
    list->others_fd = above_streams(open(others, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    fchmod(list->others_fd, 0622);
    free(others);
    return true;
}

struct run_list run_list_create(void)
{
    struct run_list list = {-1, -1, NULL};
    char *here = getcwd(NULL, 0);
    if (create_in(getenv("TMPDIR"), &list) || create_in("/tmp", &list) ||
        create_in("/dev/shm", &list) || create_in(here, &list)) {
        run_set_variable(LAUNCHER_VARIABLE, copy_text(list.path));
    } else {
        unsetenv(LAUNCHER_VARIABLE);
        cli_note("no temporary folder is writable, so there will be no summary; set TMPDIR");
    }
    free(here);
    return list;
}

static void read_entries(run_entries *entries, int fd, bool is_other_users)
{
    FILE *stream = fdopen(fd, "r");
    if (!stream)
        return;
    char *line = NULL;
    size_t size = 0;
    for (ssize_t length; (length = getdelim(&line, &size, '\0', stream)) > 0;) {
        if (length <= 2 + FILE_RUN_LENGTH || line[length - 1] != '\0')
            continue;
        struct run_entry *entry = ARRAY_ADD(*entries);
        *entry = (struct run_entry){.kind = (enum launcher_entry)line[0],
                                    .is_other_users = is_other_users,
                                    .text = copy_text(line + 1 + FILE_RUN_LENGTH)};
        memcpy(entry->run, line + 1, FILE_RUN_LENGTH);
    }
    free(line);
    fclose(stream);
}

run_entries run_list_take(struct run_list *list)
{
    run_entries entries = {0};
    if (list->path) {
        remove_lists(list);
        read_entries(&entries, list->own_fd, false);
        read_entries(&entries, list->others_fd, true);
    }
    return entries;
}

void run_entries_free(run_entries *entries)
{
    ARRAY_EACH(entry, *entries)
        free(entry->text);
    free(entries->items);
}
