#include "shim/os/settings.h"

#include "internal/run.h"
#include "shim/os/clock.h"
#include "shim/os/private.h"
#include "shim/os/say.h"
#include "shim/os/system.h"
#include "shim/os/text.h"

#include <elf.h>
#include <limits.h>

/* Points at argc, which argv, the environment and the auxiliary vector follow. */
extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier) */
extern char **environ;

struct settings settings;

static uintptr_t loader_values[AT_SYSINFO_EHDR + 1];
static const Elf64_auxv_t *auxiliary;
static size_t auxiliary_size; /* Without its last entry, which is zeros. */
static char *run_entry;       /* NULL if the environment came with one. */

uintptr_t loader_value(unsigned type)
{
    return loader_values[type];
}

static size_t count_entries(char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

/* Not getauxval, which sets errno. */
static void read_loader_values(char *const *first_environment)
{
    char *const *after = first_environment + count_entries(first_environment);
    while (!*after) /* The loader and unsetenv shorten the list in place. */
        after++;
    auxiliary = (const void *)after;
    for (const Elf64_auxv_t *entry = auxiliary; entry->a_type != AT_NULL; entry++) {
        auxiliary_size += sizeof *entry;
        if (entry->a_type <= AT_SYSINFO_EHDR)
            loader_values[entry->a_type] = entry->a_un.a_val;
    }
}

/* Copies a list and, behind it, its texts. */
static char **copy_entries(char *const *list, size_t *text_length)
{
    size_t count = count_entries(list);
    *text_length = 0;
    for (size_t i = 0; i < count; i++)
        *text_length += strlen(list[i]) + 1;
    char **copy = private_allocate((count + 1) * sizeof *copy + *text_length);
    if (!copy)
        return NULL;
    char *text = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(list[i]) + 1;
        copy[i] = memcpy(text, list[i], size);
        text += size;
    }
    return copy;
}

static bool inherit_run(void)
{
    const char *run = settings_variable(RUN_VARIABLE);
    settings.folder = run_folder(run);
    if (settings.folder)
        memcpy(settings.run, run, FILE_RUN_LENGTH);
    return settings.folder;
}

static bool begin_run(void)
{
    uint64_t id = (clock_ns(CLOCK_REALTIME) ^ (uint64_t)SYS(SYS_getpid) << 40) * 0x9e3779b97f4a7c15;
    for (int i = 0; i < FILE_RUN_LENGTH; i++, id <<= 4)
        settings.run[i] = "0123456789abcdef"[id >> 60];
    run_entry = private_allocate(PATH_MAX + 64);
    if (!run_entry)
        return false;
    struct builder entry = builder_on(run_entry, PATH_MAX + 64);
    builder_add(&entry, RUN_VARIABLE "=");
    builder_add_bytes(&entry, settings.run, FILE_RUN_LENGTH);
    builder_add(&entry, ":");
    settings.folder = entry.text + entry.length;
    if (SYS(SYS_getcwd, settings.folder, PATH_MAX) < 0)
        builder_add(&entry, ".");
    return true;
}

static void complain(void *context, const char *variable, const char *value, const char *expected)
{
    (void)context;
    char buffer[160];
    struct builder start = builder_on(buffer, sizeof buffer);
    builder_add(&start, variable);
    builder_add(&start, "='");
    builder_add_bytes(&start, value, strlen(value) < 80 ? strlen(value) : 80);
    builder_add(&start, "' is ignored: expected ");
    say(start.text, expected, NULL);
}

void settings_load(void)
{
    static bool loaded;
    if (loaded)
        return;
    loaded = true;
    char **arguments = (char **)__libc_stack_end + 1;
    char **first_environment = arguments + *(long *)__libc_stack_end + 1;
    read_loader_values(first_environment);
    settings.page_size = loader_value(AT_PAGESZ);
    say_remember_stderr();

    size_t ignored;
    char **command = copy_entries(arguments, &settings.command_length);
    settings.environment = copy_entries(environ ? environ : first_environment, &ignored);
    settings.disabled = loader_value(AT_SECURE) || !command || !settings.environment ||
                        !(inherit_run() || begin_run());
    if (settings.disabled)
        return;
    settings.command = command[0] ? command[0] : "";
    options_read(&settings.options, settings.environment, complain, NULL);
}

const char *settings_variable(const char *name)
{
    return options_lookup(settings.environment, name);
}

/* Not setenv, which would call the program's malloc before the program has set it up. */
void settings_share_run(void)
{
    size_t count = count_entries(environ), kept = 0;
    size_t size = (count + 2) * sizeof(char *) + auxiliary_size + sizeof *auxiliary;
    char **extended = run_entry ? private_allocate(size) : NULL;
    if (!extended)
        return;
    for (size_t i = 0; i < count; i++)
        if (!text_after(environ[i], RUN_VARIABLE "="))
            extended[kept++] = environ[i];
    extended[kept] = run_entry;
    /* Some libraries look for the auxiliary vector behind the environment. */
    memcpy(extended + kept + 2, auxiliary, auxiliary_size);
    environ = extended;
}
