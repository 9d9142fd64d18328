/* Names to addresses for --trace, and addresses to names for --itt-functions. */
#include "report/embedded/trace_symbols.h"

#include "base/text.h"
#include "internal/trace_reader.h"
#include "report/embedded/guard.h"
#include "report/model/trace_names.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

__attribute__((visibility("default"))) reader_find_functions treeprof_reader_find_functions;
__attribute__((visibility("default"))) reader_name_function treeprof_reader_name_function;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct symbolizer *shared;

/* The thread that held the lock is gone, and its work is half done. */
static void after_fork(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        shared = NULL;
    pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork);
}

struct job {
    void (*work)(struct symbolizer *symbolizer, void *context);
    void *context;
};

static int run_job(void *context)
{
    const struct job *job = context;
    if (!shared)
        shared = symbolizer_create();
    job->work(shared, job->context);
    return 0;
}

bool with_symbolizer(void (*work)(struct symbolizer *symbolizer, void *context), void *context)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    bool done = reader_guarded(run_job, &(struct job){work, context}) == 0;
    if (!done)
        shared = NULL;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    return done;
}

struct search {
    const char *path, *wanted;
    function_found *found;
    void *context;
    struct symbol_module *module;
    char *word; /* Part of the mangled name of every function that can match. */
    bool has_functions;
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* Mangling keeps identifiers as they are, but not the names of operators. */
static char *last_word(const char *name)
{
    char *word = trace_bare_name(name);
    size_t end = strstr(word, "operator") ? 0 : strlen(word), start = end;
    while (start > 0 && is_word_byte(word[start - 1]))
        start--;
    memmove(word, word + start, end - start);
    word[end - start] = '\0';
    return word;
}

static void try_function(void *context, const char *mangled, uint64_t address)
{
    struct search *search = context;
    struct source_place place;
    search->has_functions = true;
    bool is_decorated = strncmp(mangled, "_Z", 2) == 0 || strchr(mangled, '.');
    if (strcmp(mangled, search->wanted) == 0 ||
        (is_decorated && strstr(mangled, search->word) &&
         symbol_module_function(search->module, address, &place) && place.name &&
         trace_names_function(search->wanted, place.name, NULL)))
        search->found(search->context, address);
}

static void find_functions(struct symbolizer *symbolizer, void *context)
{
    struct search *search = context;
    search->module = symbolizer_module(symbolizer, &(struct module_identity){.path = search->path});
    search->word = last_word(search->wanted);
    symbol_module_each_function(search->module, try_function, search);
    free(search->word);
}

bool treeprof_reader_find_functions(const char *path, const char *name, function_found *found,
                                    void *context)
{
    struct search search = {.path = path, .wanted = name, .found = found, .context = context};
    return with_symbolizer(find_functions, &search) && search.has_functions;
}

struct naming {
    const char *path;
    uint64_t address;
    char *name;
    size_t size;
};

static void name_function(struct symbolizer *symbolizer, void *context)
{
    const struct naming *naming = context;
    struct symbol_module *module =
        symbolizer_module(symbolizer, &(struct module_identity){.path = naming->path});
    struct source_place place;
    if (symbol_module_function(module, naming->address, &place) && place.name)
        snprintf(naming->name, naming->size, "%s", place.name);
}

void treeprof_reader_name_function(const char *path, uint64_t address, char *name, size_t size)
{
    snprintf(name, size, "%s+0x%" PRIx64, path_base(path), address);
    with_symbolizer(name_function, &(struct naming){path, address, name, size});
}
