/* treeprof_on_trace. */
#include "internal/trace_reader.h"
#include "shim/core/deferred.h"
#include "shim/features/reader.h"
#include "shim/features/timeline/recorder.h"
#include "shim/file/arena.h"
#include "shim/file/state.h"
#include "shim/os/private.h"
#include "shim/os/settings.h"
#include "shim/os/text.h"

#include <errno.h>

/* Never changed or freed, as another thread may be about to use it. Equal ones are reused. */
struct listener {
    struct listener *next;
    struct trace_names *names;
    treeprof_trace_callback *callback;
    void *context;
};

struct capture_pool callback_pool;

static struct listener *listeners, *current;
static reader_hand_trace *hand_trace;

static THREAD_LOCAL struct {
    struct timeline_chunk *chain;
    const struct trace_names *names;
} finished;

void callback_process_started(void)
{
    callback_pool = capture_pool(settings.options.max_events, 2, false);
}

static void deliver(void)
{
    struct timeline_chunk *chain = finished.chain;
    finished.chain = NULL;
    uint32_t generation = process_generation;
    const struct listener *listener = LOAD(current);
    if (chain && listener && listener->names == finished.names)
        hand_trace(arena, chain, listener->callback, listener->context);
    if (generation == process_generation)
        capture_pool_release(&callback_pool, chain);
}

void callback_deliver_later(const struct trace_names *names, struct timeline_chunk *chain)
{
    capture_pool_release(&callback_pool, finished.chain);
    finished.chain = chain;
    finished.names = names;
    defer(deliver);
}

static struct listener *listener_for(const char *name, treeprof_trace_callback *callback,
                                     void *context)
{
    struct trace_names *names = NULL;
    for (struct listener *known = LOAD(listeners); known; known = known->next) {
        if (!text_equal(known->names->text, name))
            continue;
        if (known->callback == callback && known->context == context)
            return known;
        names = known->names;
    }
    names = names ? names : trace_names_from_name(name);
    struct listener *listener = names ? private_allocate(sizeof *listener) : NULL;
    if (listener) {
        *listener = (struct listener){NULL, names, callback, context};
        PUSH_SHARED(listeners, listener, next);
    }
    return listener;
}

/* 0, or the errno. */
static int start_listening(const char *name, treeprof_trace_callback *callback, void *context)
{
    if (settings.disabled || !thread_times_calls())
        return ENOTSUP;
    struct listener *listener = listener_for(name, callback, context);
    if (!listener)
        return ENOMEM;
    if (!trace_names_search_loaded(listener->names))
        return ELIBACC;
    hand_trace = (reader_hand_trace *)reader_function("treeprof_reader_hand_trace");
    if (!hand_trace)
        return ELIBACC;
    if (!callback_pool.share)
        callback_process_started();
    PUBLISH(current, listener);
    PUBLISH(timeline.callback, listener->names);
    return 0;
}

int timeline_on_trace(const char *name, treeprof_trace_callback *callback, void *context)
{
    if (!name) {
        PUBLISH(timeline.callback, NULL);
        PUBLISH(current, NULL);
        return 0;
    }
    int saved_errno = errno;
    thread_mute();
    int problem = start_listening(name, callback, context);
    thread_unmute();
    if (!problem)
        feature_enable(&timeline_feature);
    errno = problem ? problem : saved_errno;
    return problem ? -1 : 0;
}
