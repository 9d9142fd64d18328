/* treeprof_on_trace. */
#include "shim/core/deferred.h"
#include "shim/features/timeline/recorder.h"
#include "shim/features/timeline/trace_request.h"
#include "shim/file/state.h"
#include "shim/os/private.h"
#include "shim/os/say.h"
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
    struct reader_reply reply = {0};
    if (chain && listener && listener->names == finished.names)
        reply = trace_request(listener->callback ? READER_TRACE : READER_LOG_TRACE, chain);
    if (generation == process_generation) /* A signal handler may have forked meanwhile. */
        capture_pool_release(&callback_pool, chain);
    if (reply.length && listener->callback)
        listener->callback((const struct treeprof_trace *)reply.bytes, listener->context);
    else if (reply.length)
        say_bytes(reply.bytes, strlen(reply.bytes));
    reader_reply_free(reply);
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
    for (struct listener *each = LOAD(listeners); each; each = each->next) {
        if (!text_equal(each->names->text, name))
            continue;
        if (each->callback == callback && each->context == context)
            return each;
        names = each->names;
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
    if (!callback) /* Traces then go to whatever stderr is now. */
        say_remember_stderr();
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
