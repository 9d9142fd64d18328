#include "shim/process/snapshot.h"

#include "format/control.h"
#include "format/heap.h"
#include "shim/core/cpu_account.h"
#include "shim/core/recycle.h"
#include "shim/core/thread_registry.h"
#include "shim/core/timing.h"
#include "shim/core/upcalls.h"
#include "shim/file/output.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/task.h"
#include "shim/process/finish.h"
#include "shim/process/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>

/* Room for what threads add to the file while the image is being filled. */
enum {
    IMAGE_SLACK = 64 << 20
};

/* live_tree.handover is the number of the reset times two, plus one once the copy is whole. */
static struct image taken; /* Of the take in progress, whose reset is wiped->taking_resets. */

static void *in_image(struct image image, const void *record)
{
    return (char *)image.head + ((const char *)record - (const char *)arena);
}

static bool has_room(struct image image, const void *record, size_t size)
{
    size_t offset = (uintptr_t)record - (uintptr_t)arena, length = LOAD(arena->header.length);
    length = length < image.size ? length : image.size;
    return record && offset < length && size <= length - offset;
}

static void copy(struct image image, const void *record, size_t size)
{
    if (has_room(image, record, size))
        memcpy(in_image(image, record), record, size);
}

static void copy_string(struct image image, const struct live_string *string)
{
    if (has_room(image, string, sizeof *string))
        copy(image, string, sizeof *string + string->length);
}

static void copy_module(struct image image, const struct live_module *module)
{
    if (!module || ((const struct live_module *)in_image(image, module))->path)
        return;
    copy(image, module, sizeof *module);
    copy_string(image, module->path);
    copy_string(image, module->build_id);
}

/* After a reset, the owner may be writing another value here. Readers skip one without a type. */
static struct live_record read_whole(const struct live_record *record)
{
    struct live_record whole = {.type = LOAD(record->type)};
    whole.next = LOAD(record->next);
    whole.key = LOAD(record->key);
    whole.bits = LOAD(record->bits);
    if (LOAD(record->type) != whole.type || LOAD(record->bits) != whole.bits)
        whole.type = TREEPROF_TYPE_NONE;
    return whole;
}

static void copy_lists(struct image image, const struct live_node *node)
{
    for (const struct live_amount *amount = node->amounts; amount; amount = amount->next) {
        copy(image, amount, sizeof *amount);
        copy_string(image, amount->name);
        copy_module(image, amount->module);
        if (amount->kind == LIVE_AMOUNT_HEAP)
            copy(image, amount->holder, sizeof *amount->holder);
    }
    const struct live_record *record = node->records;
    for (unsigned i = 0; record && i < node->record_count; i++, record = LOAD(record->next)) {
        struct live_record whole = read_whole(record);
        if (has_room(image, record, sizeof *record))
            *(struct live_record *)in_image(image, record) = whole;
        copy_string(image, whole.key);
        if (whole.type >= TREEPROF_TYPE_STRING)
            copy_string(image, (const struct live_string *)whole.bits);
    }
}

static bool fits(struct image image, const void *record)
{
    return record &&
           (const char *)in_image(image, record) + (1 << 20) < (char *)image.head + image.size;
}

/* Follows the copy's links, not the original's, which may be growing. */
static void copy_nodes(struct image image, const struct live_node *original)
{
    for (struct live_node *node; original; original = node->next) {
        node = in_image(image, original);
        *node = *original;
        node->next = fits(image, node->next) ? node->next : NULL;
        enum live_node_kind kind = live_key_kind(node->key);
        if (kind == LIVE_NODE_SPAN || kind == LIVE_NODE_UNTIMED) {
            copy(image, node->site, sizeof *node->site);
            copy_string(image, node->site->name);
            copy_string(image, node->site->file);
            copy_module(image, node->site->module);
        } else {
            copy_module(image, node->module);
        }
        if (live_key_tag_type(node->key) == TREEPROF_TYPE_STRING)
            copy_string(image, (const struct live_string *)node->tag);
        copy_lists(image, node);
    }
}

/* Copies again if a blocked thread wakes during the copy, or its wait would count twice. */
static void copy_tree(struct image image, const struct live_tree *tree)
{
    if (!fits(image, tree))
        return;
    struct live_tree *copied = in_image(image, tree);
    for (int tries = 0; tries < 2; tries++) {
        *copied = *tree;
        finish_tree(tree, copied);
        bool was_quiet = clock_ticks() - copied->last_ticks > tick_clock.gap_ticks * 50;
        copy_nodes(image, tree->root);
        if (!was_quiet || LOAD(tree->last_ticks) == copied->last_ticks)
            return;
    }
}

static void note_taken_calls(struct image image, struct live_tree *tree)
{
    for (struct live_node *node = tree->root; fits(image, node); node = LOAD(node->next))
        if (node->flags & LIVE_NODE_COUNTED)
            node->calls_taken = ((struct live_node *)in_image(image, node))->calls + 1;
}

/* Whoever comes first copies. The other waits, for at most the time of one copy. */
static void copy_once(struct live_tree *tree, uint64_t resets)
{
    uint64_t state = LOAD(tree->handover);
    if (state < resets * 2 && SWAP_IF(tree->handover, state, resets * 2)) {
        copy_tree(taken, tree);
        note_taken_calls(taken, tree);
        PUBLISH(tree->handover, resets * 2 + 1);
    }
    for (int naps = 0; LOAD(tree->handover) == resets * 2 && naps < 100000; naps++)
        system_sleep(20000);
}

void snapshot_hand_over(struct live_tree *tree)
{
    __atomic_fetch_add(&wiped->handing_over, 1, __ATOMIC_SEQ_CST);
    uint64_t resets = __atomic_load_n(&wiped->taking_resets, __ATOMIC_SEQ_CST);
    if (resets && tree->resets_seen < resets)
        copy_once(tree, resets);
    __atomic_fetch_sub(&wiped->handing_over, 1, __ATOMIC_SEQ_CST);
}

static struct image new_image(bool whole)
{
    size_t length = LOAD(arena->header.length);
    struct image image = {system_map(length + IMAGE_SLACK), length + IMAGE_SLACK};
    if (image.head)
        memcpy(image.head, arena, whole ? length : sizeof *arena);
    return image;
}

static void end_image(struct image image, uint64_t now)
{
    uint64_t length = LOAD(arena->header.length);
    image.head->header.length = length < image.size ? length : image.size;
    image.head->process.state = LIVE_PROCESS_COPIED;
    image.head->process.ended_ticks = now;
    image.head->process.peak_rss_bytes = peak_rss_bytes();
    image.head->process.moving_from = NULL;
    memcpy(image.head->process.undercounted, arena->process.undercounted,
           sizeof arena->process.undercounted);
    struct live_note *notes = arena_first(LIVE_NOTES);
    notes = fits(image, notes) ? notes : NULL;
    image.head->sections[LIVE_NOTES - 1].offset =
        notes ? (uint64_t)((char *)notes - (char *)arena) : 0;
    for (const struct live_note *note = notes; note; note = note->next) {
        copy(image, note, sizeof *note);
        copy_string(image, ((struct live_note *)in_image(image, note))->key);
        copy_string(image, ((struct live_note *)in_image(image, note))->value);
    }
    copy_string(image, arena->process.host);
    copy_string(image, arena->process.command);
}

static void set_first_tree(struct image image, const struct live_tree *tree)
{
    image.head->sections[LIVE_TREES - 1].offset =
        tree ? (uint64_t)((const char *)tree - (char *)arena) : 0;
}

struct image snapshot_of_tree(struct live_tree *tree)
{
    struct image image = new_image(false);
    if (image.head) {
        uint64_t now = tree->last_ticks;
        copy_tree(image, tree);
        struct live_tree *copied = in_image(image, tree);
        copied->next = NULL;
        copied->timeline = image.head->process.timeline = 0;
        set_first_tree(image, tree);
        end_image(image, now);
    }
    return image;
}

static struct live_tree *first_tree_that_fits(struct image image)
{
    struct live_tree *tree = arena_first(LIVE_TREES);
    while (tree && !fits(image, tree))
        tree = tree->next;
    set_first_tree(image, tree);
    return tree;
}

/* Needs the lock. Returns the process's CPU time. */
static struct cpu_time copy_control(struct image image)
{
    struct live_process *copied = &image.head->process;
    struct cpu_time now = cpu_account_read();
    copied->control = arena->process.control;
    copied->cpu = arena->process.cpu;
    control_account_cpu(copied, CONTROL_STOP, now);
    return now;
}

static void fill(struct image image)
{
    control_lock(&arena->process.control, system_sleep);
    uint64_t now = clock_ticks();
    copy_control(image);
    control_unlock(&arena->process.control);
    for (struct live_tree *tree = first_tree_that_fits(image); tree; tree = tree->next)
        copy_tree(image, tree);
    end_image(image, now);
}

static void fill_and_reset(struct image image)
{
    struct live_control *control = &arena->process.control;
    control_lock(control, system_sleep);
    uint64_t now = clock_ticks(), resets = control->resets + 1;
    control_account_cpu(&arena->process, CONTROL_RESET, copy_control(image));
    for (int what = 0; what < LIVE_DROPPED_ROOM; what++)
        image.head->process.dropped[what] =
            __atomic_exchange_n(&arena->process.dropped[what], 0, __ATOMIC_RELAXED);
    taken = image;
    __atomic_store_n(&wiped->taking_resets, resets, __ATOMIC_SEQ_CST);
    control_apply(control, CONTROL_RESET, now);
    /* A hook that began before the reset still counts its call in the old figures. */
    thread_registry_wait_for_hooks();
    for (struct live_tree *tree = first_tree_that_fits(image); tree; tree = tree->next) {
        if (LOAD(tree->resets_seen) < resets || LOAD(tree->handover) >= resets * 2) {
            copy_once(tree, resets);
        } else { /* Born after the reset. */
            struct live_tree *copied = in_image(image, tree);
            *copied = (struct live_tree){.next = tree->next, .state = LIVE_TREE_UNUSED};
        }
    }
    __atomic_store_n(&wiped->taking_resets, 0, __ATOMIC_SEQ_CST);
    for (int naps = 0; LOAD(wiped->handing_over) && naps < 100000; naps++)
        system_sleep(20000);
    end_image(image, now);
}

struct destination {
    char path[PATH_MAX], temporary[PATH_MAX];
};

/* Everything that is likely to fail comes before the reset, so that a failed take loses nothing. */
static long open_destination(struct destination *to, const char *path)
{
    struct builder name = builder_on(to->path, sizeof to->path);
    struct builder temporary = builder_on(to->temporary, sizeof to->temporary);
    builder_add(&name, path);
    uint64_t length = LOAD(arena->header.length);
    long result = name.cut ? -ENAMETOOLONG : output_check_replaceable(path);
    if (result == 0 && output_is_being_written(path))
        result = -EBUSY;
    if (result == 0 && length > system_limit(RLIMIT_FSIZE))
        result = -EFBIG;
    long fd = result < 0 ? result : output_create_beside(to->path, &temporary);
    if (fd >= 0 && SYS(SYS_fallocate, fd, 0, 0, length) == -ENOSPC) {
        SYS(SYS_close, fd);
        SYS(SYS_unlinkat, AT_FDCWD, to->temporary, 0);
        return -ENOSPC;
    }
    return fd;
}

static long capture(int fd, bool resets)
{
    struct image image = {0};
    long result = -EBUSY;
    /* The lock keeps ended threads from being merged meanwhile, and snapshots apart. */
    for (int tries = 0; result == -EBUSY && tries < 300; tries++) {
        if (!recycle_lock())
            continue;
        image = new_image(true);
        result = image.head ? 0 : -ENOMEM;
        if (image.head)
            (resets ? fill_and_reset : fill)(image);
        recycle_unlock();
    }
    if (!image.head)
        return result;
    uint64_t length = image.head->header.length;
    result =
        length > system_limit(RLIMIT_FSIZE) ? -EFBIG : system_write_all(fd, image.head, length);
    /* A thread that was starved in mid-copy may still write to the image, so that one is leaked. */
    if (!resets || !LOAD(wiped->handing_over))
        system_unmap(image.head, image.size);
    return result;
}

static long write_to(struct destination *to, const char *path, bool resets)
{
    long fd = open_destination(to, path);
    if (fd < 0)
        return fd;
    long result = capture((int)fd, resets);
    SYS(SYS_close, fd);
    if (result == 0) {
        seal_file(to->temporary); /* Unsealed, it still opens. */
        result = SYS(SYS_renameat, AT_FDCWD, to->temporary, AT_FDCWD, to->path);
    }
    if (result < 0)
        SYS(SYS_unlinkat, AT_FDCWD, to->temporary, 0);
    return result;
}

static int write_snapshot(const char *path, bool resets)
{
    long result = !path || !*path ? -EINVAL : process_start() ? -ENOMEM : -ENOTSUP;
    struct destination *to = result == -ENOMEM ? system_map(sizeof *to) : NULL;
    if (to) {
        thread_flush_time();
        uint64_t mask = signals_block(); /* One that ends the program would leave the temporary. */
        result = write_to(to, path, resets);
        signals_restore(mask);
        system_unmap(to, sizeof *to);
    }
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : 0;
}

int snapshot_write(const char *path)
{
    return write_snapshot(path, false);
}

int snapshot_take(const char *path)
{
    return write_snapshot(path, true);
}
