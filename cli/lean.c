#include "cli/lean.h"

#include "base/output.h"
#include "base/string_list.h"
#include "cli/folders.h"
#include "cli/messages.h"
#include "config.h"
#include "report/analysis/suggest/flags.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAIN_SOURCE "plugin/all.cc"

struct plugin_build {
    const struct compiler *compiler;
    const char *headers; /* gcc's. */
    const char *cc1;     /* The compiler proper, which loads the plugin. */
    const char *root;    /* Holds plugin/. */
    string_list texts;
};

#define KEEP(build, ...) string_list_add(&(build)->texts, format_text(__VA_ARGS__))

static const char *ask(struct plugin_build *build, const char *option)
{
    return string_list_add(&build->texts, compiler_ask(build->compiler, option));
}

static bool find_headers(struct plugin_build *build, struct error *error)
{
    build->cc1 = ask(build, "-print-prog-name=cc1");
    const char *folder = KEEP(build, "%s/include", ask(build, "-print-file-name=plugin"));
    if (*folder == '/' && access(KEEP(build, "%s/gcc-plugin.h", folder), R_OK) == 0) {
        build->headers = folder;
        return true;
    }
    const char *target = "";
    if (strstr(build->cc1, "/gcc-cross/"))
        target = KEEP(build, "-%s", ask(build, "-dumpmachine"));
    for (char *underscore; (underscore = strchr(target, '_'));)
        *underscore = '-';
    const char *version = build->compiler->version;
    return fail(error,
                "%s has no plugin headers: install gcc-%.*s-plugin-dev%s (on Fedora, "
                "gcc-plugin-devel)",
                build->compiler->command, (int)strcspn(version, "."), version, target);
}

static bool find_sources(struct plugin_build *build, struct error *error)
{
    build->root =
        string_list_add(&build->texts, folder_with(MAIN_SOURCE, DATADIR_FROM_BINDIR, error));
    return build->root != NULL;
}

/* Changes when the file is replaced, as by an upgrade. */
static const char *file_version(struct plugin_build *build, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return KEEP(build, "%jd %jd", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
}

/* A plugin fits one build of gcc. Its C, C++ and Fortran drivers share it. */
static uint64_t cache_key(struct plugin_build *build)
{
    const char *key = KEEP(build, "%s %s %s %s", PLUGIN_DIGEST, build->headers,
                           file_version(build, KEEP(build, "%s/plugin-version.h", build->headers)),
                           file_version(build, build->cc1));
    return hash_bytes(key, strlen(key));
}

static bool compile_with(struct plugin_build *build, const char *host_compiler, const char *output,
                         struct error *error)
{
    const char *arguments[] = {"-shared",
                               "-fPIC",
                               "-fno-rtti",
                               "-fno-exceptions",
                               "-O1",

                               "-isystem",
                               build->headers,
                               "-iquote",
                               build->root,
                               KEEP(build, "%s/" MAIN_SOURCE, build->root),
                               "-o",
                               output,
                               NULL};
    const char *trial[] = {
        KEEP(build, "-fplugin=%s", output), "-fsyntax-only", "-x", "c", "/dev/null", NULL};
    return compiler_run(host_compiler, arguments, error) &&
           compiler_run(build->compiler->command, trial, error);
}

/* The plugin runs on this machine, so a cross compiler can't build its own. */
static bool compile(struct plugin_build *build, const char *output, struct error *error)
{
    struct error usual, other;
    return compile_with(build, "g++", output, &usual) ||
           compile_with(build, build->compiler->command, output, &other) ||
           fail(error, "can't build the gcc plugin, which needs g++ and gmp.h (%s)", usual.text);
}

/* A parallel build asks many times at once. One builds, and the others wait for it. */
static bool build_once(struct plugin_build *build, const char *folder, const char *plugin,
                       struct error *error)
{
    mkdir(folder, 0755);
    int lock = open(KEEP(build, "%s/lock", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (lock < 0)
        return fail(error, "can't write in %s: %s", folder, strerror(errno));
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    /* Its own name, for a file system without locks. */
    const char *unfinished = KEEP(build, "%s/unfinished_%d.so", folder, getpid());
    bool exists =
        access(plugin, R_OK) == 0 || (compile(build, unfinished, error) &&
                                      (rename(unfinished, plugin) == 0 ||
                                       fail(error, "can't write %s: %s", plugin, strerror(errno))));
    unlink(unfinished);
    close(lock);
    return exists;
}

static char *cached_plugin(struct plugin_build *build, struct error *error)
{
    const char *cache = string_list_add(&build->texts, folder_for_cache(error));
    if (!cache)
        return NULL;
    const char *folder = KEEP(build, "%s/gcc-%016" PRIx64, cache, cache_key(build));
    const char *plugin = KEEP(build, "%s/" PLUGIN_NAME ".so", folder);
    bool exists = access(plugin, R_OK) == 0 || build_once(build, folder, plugin, error);
    return exists ? copy_text(plugin) : NULL;
}

char *lean_gcc_plugin(const struct compiler *compiler, struct error *error)
{
    struct plugin_build build = {.compiler = compiler};
    bool is_ready = find_headers(&build, error) && find_sources(&build, error);
    char *plugin = is_ready ? cached_plugin(&build, error) : NULL;
    string_list_free(&build.texts);
    return plugin;
}

/* Never again once it exists: objects depend on it, and make would rebuild them. */
static bool write_thunk_list(const char *path, struct error *error)
{
    struct output output;
    if (access(path, R_OK) == 0)
        return true;
    if (!output_open(&output, path, OUTPUT_DOCUMENT, error))
        return false;
    fputs(CLANG_THUNK_LIST, output.stream);
    return output_commit(&output, error);
}

static char *thunk_list(const struct compiler *compiler, struct error *error)
{
    char *cache = folder_for_cache(error);
    if (!cache)
        return NULL;
    char *path = format_text("%s/clang-thunks.list", cache);
    char *option = format_text("-fprofile-list=%s", path); /* New in clang 12. */
    const char *trial[] = {option, "-fsyntax-only", "-x", "c", "/dev/null", NULL};
    bool works = write_thunk_list(path, error) && compiler_run(compiler->command, trial, error);
    free(option);
    free(cache);
    if (works)
        return path;
    free(path);
    return NULL;
}

void lean_print_clang_flags(const struct compiler *compiler)
{
    struct error error;
    char *list = thunk_list(compiler, &error);
    if (!list)
        cli_note("%s; virtual calls through thunks may not be recorded", error.text);
    flags_print_clang_lean(stdout, list);
    free(list);
}
