/* --itt: mirrors the thread's open spans as ITT tasks. The collector is called after the hook. */
#include "internal/itt_bridge.h"
#include "shim/core/deferred.h"
#include "shim/core/feature.h"
#include "shim/core/reader.h"
#include "shim/features/reopened.h"
#include "shim/os/lookup.h"
#include "shim/os/private.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"

#include <dlfcn.h>

enum {
    TASK_BUCKETS = 1024
};

/* Making a handle searches a list under a lock, so each is made once. */
struct task_name {
    struct task_name *next;
    uint64_t address;
    const void *owner; /* Its module or site. */
    void *handle;
};

static const struct itt_bridge *bridge;
static struct task_name *task_names[TASK_BUCKETS];

static THREAD_LOCAL struct {
    size_t frames_seen; /* Up to this frame, the collector has every task. */
    uintptr_t seen_pc;  /* That frame's. */
    size_t begun, ends_owed;
    const struct track *track; /* Whose they are. NULL while recording is stopped. */
} tasks;

static bool wanted(const struct options *options)
{
    return options->itt;
}

static void load_bridge(void)
{
    char path[4096];
    struct builder text = builder_on(path, sizeof path);
    lookup_beside_shim(&text, "libtreeprof-itt.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct itt_bridge *found = library ? dlsym(library, "treeprof_itt_bridge") : NULL;
    if (!found) {
        (void)dlerror();
        say("--itt has no effect: this treeprof was built without ittapi", NULL, NULL);
    } else if (!thread_times_calls()) {
        say("--itt has no effect in count mode or with --sample", NULL, NULL);
    } else if (!found->connect()) {
        say("--itt has no effect: INTEL_LIBITTNOTIFY64 names no collector (VTune sets it)", NULL,
            NULL);
    } else {
        PUBLISH(bridge, found);
    }
}

static void loaded(void)
{
    run_unrecorded(load_bridge);
}

static bool is_task(const struct frame *frame)
{
    if (!frame->node)
        return false;
    enum live_node_kind kind = live_key_kind(frame->node->key);
    return kind == LIVE_NODE_SPAN || (kind == LIVE_NODE_FUNCTION && settings.options.itt_functions);
}

static void *create_handle(const struct live_node *node)
{
    if (live_key_kind(node->key) == LIVE_NODE_SPAN)
        return bridge->name(node->site && node->site->name ? string_bytes(node->site->name) : "");
    struct reader_reply name = reader_name_function(node->module, live_key_address(node->key));
    void *handle = bridge->name(name.length ? name.bytes : "[unknown]");
    reader_reply_free(name);
    return handle;
}

static void *handle_of(const struct live_node *node)
{
    uint64_t address = live_key_address(node->key);
    const void *owner = node->module;
    if (live_key_kind(node->key) == LIVE_NODE_SPAN && node->site)
        owner = node->site->name;
    struct task_name **bucket = &task_names[address / 16 % TASK_BUCKETS];
    for (const struct task_name *each = LOAD(*bucket); each; each = each->next)
        if (each->address == address && each->owner == owner)
            return each->handle;
    void *handle = create_handle(node);
    struct task_name *entry = private_allocate(sizeof *entry);
    if (entry) {
        *entry = (struct task_name){NULL, address, owner, handle};
        PUSH_SHARED(*bucket, entry, next);
    }
    return handle;
}

static void catch_up(void)
{
    for (; tasks.ends_owed; tasks.ends_owed--)
        bridge->end();
    const struct track *track = tasks.track;
    while (track && track->frames + tasks.frames_seen < track->top) {
        const struct frame *frame = &track->frames[++tasks.frames_seen];
        tasks.seen_pc = frame->pc;
        if (is_task(frame)) {
            tasks.begun++;
            bridge->begin(handle_of(frame->node));
        }
    }
}

static void catch_up_later(const struct thread *thread)
{
    tasks.track = thread->stopped ? NULL : thread->track;
    if (LOAD(bridge))
        defer(catch_up);
}

/* Frames that were not recorded close unseen. */
static bool forget_from(const struct thread *thread, const struct frame *frame)
{
    size_t index = (size_t)(frame - thread->track->frames);
    if (tasks.frames_seen < index)
        return false;
    tasks.frames_seen = index - 1;
    tasks.seen_pc = frame[-1].pc;
    return true;
}

static void opened(struct thread *thread, struct frame *frame, uint64_t now)
{
    if (!frame_is_reopened(frame, now))
        forget_from(thread, frame);
    if (is_task(frame))
        catch_up_later(thread);
}

static void closed(struct thread *thread, struct frame *frame, uint64_t now)
{
    (void)now;
    if (!forget_from(thread, frame) || !is_task(frame) || !tasks.begun)
        return;
    tasks.begun--;
    tasks.ends_owed++;
    catch_up_later(thread);
}

/* Adaptive mode takes the frames of a retired function out from under the others. */
static bool frames_moved(const struct track *track)
{
    const struct frame *seen = track->frames + tasks.frames_seen;
    return settings.options.mode == MODE_ADAPTIVE && tasks.frames_seen &&
           (seen > track->top || seen->pc != tasks.seen_pc);
}

/* Tasks belong to the thread: a fiber's end when it is switched out, and begin when it is back. */
static void resumed(struct thread *thread)
{
    if (tasks.track == (thread->stopped ? NULL : thread->track) && !frames_moved(thread->track))
        return;
    tasks.ends_owed += tasks.begun;
    tasks.begun = tasks.frames_seen = 0;
    catch_up_later(thread);
}

const struct feature itt_feature = {
    .wanted = wanted,
    .loaded = loaded,
    .resumed = resumed,
    .follows_calls = wanted,
    .opened = opened,
    .closed = closed,
};
