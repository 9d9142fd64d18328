/*
 * server REQUESTS [threads|killed|huge]: requests 5, 105 and 55 are the slowest, in that order.
 * With `threads`, each runs on a thread of its own.
 */
#include "testing.h"
#include "treeprof.h"

#include <signal.h>

static const char *variant = "";

LEAF(lex)
LEAF(emit)
LEAF(between_requests)

static NOINLINE void fetch(long ms)
{
    TREEPROF_EVENT("cache miss");
    sleep_ms(ms);
}

static NOINLINE void handle_request(long id, int nested)
{
    if (nested)
        return;
    char text[32];
    snprintf(text, sizeof text, "request-%ld", id);
    TREEPROF_RECORD("id", text);
    for (long i = id == 5 && strcmp(variant, "huge") == 0 ? 200000 : 10; i > 0; i--) {
        lex();
        emit();
    }
    if (id == 5 || id == 55 || id == 105)
        fetch(id == 5 ? 600 : id == 105 ? 450 : 300);
    if (id == 150 && strcmp(variant, "killed") == 0)
        raise(SIGKILL);
    TREEPROF_SPAN("reply");
    lex();
    handle_request(id, 1);
}

static void *serve(void *id)
{
    handle_request((long)id, 0);
    return NULL;
}

int main(int argc, char **argv)
{
    variant = argc > 2 ? argv[2] : "";
    for (long id = 0; id < number(argv[1]); id++) {
        if (strcmp(variant, "threads") == 0)
            run_thread(serve, (void *)id);
        else
            serve((void *)id);
        between_requests();
    }
    note_memory();
    return 0;
}
