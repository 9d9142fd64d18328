#include "shim/entry/visit.h"

#include "shim/core/adaptive/adaptive.h"
#include "shim/core/helper.h"
#include "shim/core/timing.h"
#include "shim/process/snapshot.h"

#include <errno.h>

static bool is_zero(const uint64_t *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (words[i])
            return false;
    return true;
}

/* An image holds one tree at its place in the file, and so is mostly zeros. */
static struct reader_reply ask_for_nodes(const struct arena_head *image)
{
    if (!helper_open())
        return (struct reader_reply){0};
    helper_add(READER_VISIT, NULL, 0);
    for (size_t offset = 0; offset < image->header.length; offset += MIN_PAGE_SIZE) {
        const void *page = (const char *)image + offset;
        if (!is_zero(page, MIN_PAGE_SIZE))
            helper_add(offset, page, MIN_PAGE_SIZE);
    }
    struct reader_reply reply = helper_ask();
    helper_close(false);
    return reply;
}

static int visit_each(const uint64_t *count, treeprof_visit_callback *callback, void *context)
{
    const struct treeprof_node *nodes = (const void *)(count + 1);
    int result = 0;
    thread_mute();
    for (uint64_t i = 0; i < *count && result == 0; i++)
        result = callback(&nodes[i], context);
    thread_unmute();
    return result;
}

static int fail_with(int error)
{
    errno = error;
    return -1;
}

int reader_visit(treeprof_visit_callback *callback, void *context)
{
    struct thread *thread = callback ? thread_enter(CALLER_SP()) : NULL;
    if (!thread)
        return fail_with(callback ? EBUSY : EINVAL);
    timing_charge(thread);
    adaptive_list_uncounted(thread->track);
    struct image image = snapshot_of_tree(thread->track->tree);
    thread_leave(thread);
    if (!image.head)
        return fail_with(ENOMEM);
    struct reader_reply reply = ask_for_nodes(image.head);
    system_unmap(image.head, image.size);
    int result = reply.length ? visit_each((const uint64_t *)reply.bytes, callback, context)
                              : fail_with(reply.bytes ? EIO : ELIBACC);
    reader_reply_free(reply);
    return result;
}
