/* Why a program gives no profile, and what to do about it. */
#include "cli/messages.h"
#include "cli/run/run.h"
#include "symbolizer/program.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define REBUILD \
    "rebuild it with $(treeprof flags --lean) or -finstrument-functions, or use --sample cpu"

#define MAX_WARNINGS 4

/* The file that execvp would run, to be freed; NULL if there is none. */
static char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? copy_text(name) : NULL;
    const char *search = getenv("PATH");
    char *folders = copy_text(search ? search : "/bin:/usr/bin");
    char *path = NULL;
    for (char *rest = folders, *folder; !path && (folder = strsep(&rest, ":"));) {
        path = format_text("%s/%s", *folder ? folder : ".", name);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0) {
            free(path);
            path = NULL;
        }
    }
    free(folders);
    return path;
}

static bool changes_privileges(const char *path)
{
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* What follows the program's name in a warning; NULL if it may well be recorded. */
static const char *obstacle(const char *path, const struct options *options)
{
    struct program_traits traits;
    if (!program_inspect(path, &traits))
        return NULL;
    if (traits.is_foreign)
        return "is built for another processor or word size than treeprof, so it can't be "
               "profiled; build both for the same one";
    if (traits.is_static)
        return "is statically linked, so nothing can be preloaded into it; link it without -static";
    if (changes_privileges(path))
        return "is setuid, setgid or has capabilities, so the loader ignores LD_PRELOAD; profile a "
               "plain copy of it";
    if (options->sample != SAMPLE_NONE)
        return NULL;
    for (int row = 0; row < WITH_WORDS; row++)
        if (options->with >> row & 1 && with_words[row].needs_no_hooks)
            return NULL;
    if (traits.defines_hooks)
        return "defines __cyg_profile_func_enter itself, so its calls don't reach treeprof; link "
               "it without its own hooks, or use --sample cpu";
    if (!traits.calls_hooks && traits.is_self_contained && options->mode != MODE_ADAPTIVE)
        return "is not instrumented; " REBUILD;
    return NULL;
}

bool run_warn_before(const char *program, const struct options *options)
{
    char *path = find_program(program);
    const char *reason = path ? obstacle(path, options) : NULL;
    if (reason)
        cli_note("%s %s", program, reason);
    free(path);
    return reason != NULL;
}

/* What follows the name of a program that a process of the run started; NULL if all is well. */
static const char *later_obstacle(const struct run_entry *entry, const struct options *options,
                                  bool all)
{
    char *path = find_program(entry->text);
    struct program_traits traits = {0};
    if (path)
        program_inspect(path, &traits);
    bool is_wanted = traits.calls_hooks || traits.defines_hooks || options->sample != SAMPLE_NONE;
    const char *reason = NULL;
    if (path && entry->kind == LAUNCHER_EXEC_NO_PRELOAD && (is_wanted || all))
        reason = "was started with an environment whose LD_PRELOAD lacks treeprof, so it was not "
                 "recorded; have what starts it keep LD_PRELOAD and the TREEPROF_ variables, or "
                 "put `treeprof run` right before it";
    else if (path && entry->kind == LAUNCHER_EXEC_UNLISTED && is_wanted)
        reason = "was started without this run's TREEPROF_ variables, so its profile is not part "
                 "of this run; look for one under another name";
    else if (path && is_wanted)
        reason = obstacle(path, options);
    free(path);
    return reason;
}

bool run_warn_after(const run_entries *entries, const struct options *options, bool all)
{
    struct profile seen = {0}; /* Only for its set of texts. */
    uint32_t warnings = 0;
    ARRAY_EACH(entry, *entries) {
        bool matters =
            entry->kind == LAUNCHER_EXEC_NO_PRELOAD ||
            (all && (entry->kind == LAUNCHER_EXEC || entry->kind == LAUNCHER_EXEC_UNLISTED));
        if (!matters || warnings == MAX_WARNINGS)
            continue;
        char *key = format_text("%c%s", entry->kind, entry->text);
        uint32_t count_before = seen.texts.count;
        const char *reason =
            profile_intern(&seen, key) > count_before ? later_obstacle(entry, options, all) : NULL;
        free(key);
        if (reason)
            cli_note("%s %s", entry->text, reason);
        warnings += reason != NULL;
    }
    profile_free(&seen);
    return warnings > 0;
}

void run_explain_nothing(const char *program, const run_entries *entries,
                         const struct options *options)
{
    ARRAY_EACH(entry, *entries) {
        if (entry->kind == LAUNCHER_FAILURE) {
            cli_note("nothing was recorded, as the shim said: %s", entry->text);
            return;
        }
    }
    char *path = find_program(program);
    struct program_traits traits;
    bool is_instrumented = path && program_inspect(path, &traits) && traits.calls_hooks;
    free(path);
    if (options->paused)
        cli_note("nothing was recorded: with --paused, recording begins at treeprof_start() or "
                 "treeprof ctl PID start");
    else if (options->sample == SAMPLE_CUSTOM)
        cli_note("nothing was recorded: with --sample custom, the program calls treeprof_sample()");
    else if (options->sample != SAMPLE_NONE)
        cli_note("nothing was recorded: %s ended before the first sample; let it run longer, or "
                 "lower --interval",
                 program);
    else if (is_instrumented)
        cli_note("no profile was written, although %s is instrumented", program);
    else
        cli_note("nothing was recorded: %s is not instrumented, and ran no code that is, "
                 "except perhaps in a container or without LD_PRELOAD; " REBUILD,
                 program);
}
