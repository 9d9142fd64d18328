#include "shim/core/helper.h"

#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/command.h"
#include "shim/os/lookup.h"
#include "shim/os/say.h"
#include "shim/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_POLLS = 300, /* 30 s. */
    MOST_FAILURES_IN_A_ROW = 3,
    USUAL_REPLY_ROOM = 64 << 10
};

static uint32_t lock_holder; /* A pid, so that a forked child can tell that the holder is gone. */

static char *spare_reply; /* Mapping and unmapping one costs as much as the rest of a request. */

/* Under the lock. */
static struct {
    long pid;
    uint32_t process_generation, generation, failures;
    uint64_t signal_mask;
    struct reader_channel *channel;
    struct command *command; /* Only for a helper that is not detached. */
    char library[PATH_MAX], segment[24];
    const char *arguments[6];
    bool has_warned;
} helper;

/* False if it timed out. */
static bool wait_while(uint32_t *word, uint32_t value)
{
    struct timespec poll = {0, READER_POLL_NS};
    return SYS(SYS_futex, word, FUTEX_WAIT, value, &poll) != -ETIMEDOUT;
}

static void set_and_wake(uint32_t *word, uint32_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    SYS(SYS_futex, word, FUTEX_WAKE, 1);
}

static bool take_lock(uint32_t pid)
{
    for (unsigned polls = 0; polls < MOST_POLLS;) {
        uint32_t holder = LOAD(lock_holder);
        if (holder == pid)
            polls += !wait_while(&lock_holder, pid);
        else if (SWAP_IF(lock_holder, holder, pid))
            return true;
    }
    return false;
}

static void note_failure(const char *what, long error)
{
    helper.failures++;
    if (!helper.has_warned)
        warn("traces, visits and ITT may lack functions: ", what,
             error < 0 ? describe_error(error) : NULL);
    helper.has_warned = true;
}

/* One that is stuck is left behind, as waiting for it would hang the program. */
static long stop(bool is_stuck)
{
    set_and_wake(&helper.channel->turn, READER_CLOSED);
    long result = helper.command && !is_stuck ? command_finish(helper.command) : 0;
    system_unmap(helper.channel, sizeof *helper.channel); /* A sandbox may forbid shmdt. */
    helper.channel = NULL;
    helper.command = NULL;
    return result;
}

static bool has_died(void)
{
    return LOAD(helper.channel->alive.__data.__lock) & FUTEX_OWNER_DIED ||
           (helper.command && command_has_ended(helper.command));
}

static void note_end(long result)
{
    note_failure(result < 0 ? "the treeprof command, which looks up names, can't be started: "
                            : "the process that looks up names has failed",
                 result);
}

/* Waits until the helper has taken the chunk. If it never does, there is no channel afterwards. */
static bool pass_turn(void)
{
    uint32_t *turn = &helper.channel->turn;
    set_and_wake(turn, READER_TURN_OF_HELPER);
    for (unsigned polls = 0; LOAD(*turn) == READER_TURN_OF_HELPER;) {
        if (wait_while(turn, READER_TURN_OF_HELPER))
            continue;
        if (has_died()) {
            note_end(stop(false));
            return false;
        }
        if (++polls == MOST_POLLS) {
            stop(true);
            helper.failures = MOST_FAILURES_IN_A_ROW;
            note_failure("the process that looks up names gave no answer in 30 s", 0);
            return false;
        }
    }
    return true;
}

static bool is_subreaper(void)
{
    int adopts_orphans = 0;
    SYS(SYS_prctl, PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    return adopts_orphans;
}

/* After unshare(CLONE_NEWPID), the helper would be the new namespace's init, or init's child. */
static bool children_get_another_namespace(void)
{
    static const char link[] = "/proc/thread-self/ns/pid_for_children";
    struct stat status;
    if (SYS(SYS_newfstatat, AT_FDCWD, link, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        SYS(SYS_newfstatat, AT_FDCWD, "/proc/thread-self/ns/pid", &status, 0) < 0)
        return false;
    uint64_t own = status.st_ino;
    return SYS(SYS_newfstatat, AT_FDCWD, link, &status, 0) < 0 || status.st_ino != own;
}

/* The segment goes when the last process detaches. Linux lets the helper attach it until then. */
static long create_channel(void)
{
    long id = SYS(SYS_shmget, IPC_PRIVATE, sizeof *helper.channel, 0600);
    if (id < 0)
        return id;
    long address = SYS(SYS_shmat, id, NULL, 0);
    SYS(SYS_shmctl, id, IPC_RMID, NULL);
    if (system_failed(address))
        return address;
    helper.channel = (struct reader_channel *)address;
    SYS(SYS_madvise, address, sizeof *helper.channel, MADV_DONTFORK);
    struct builder segment = builder_on(helper.segment, sizeof helper.segment);
    builder_add_number(&segment, (uint64_t)id);
    return 0;
}

/* The helper detaches itself, unless the orphan would come back to the program as its child. */
static long launch(void)
{
    bool detaches = helper.pid != 1 && !is_subreaper();
    const char *arguments[] = {
        "treeprof", READER_OPTION, helper.library, helper.segment, detaches ? READER_DETACH : NULL,
        NULL};
    memcpy((void *)helper.arguments, (const void *)arguments, sizeof arguments);
    return detaches ? command_run(helper.arguments)
                    : command_start(helper.arguments, &helper.command);
}

static void start(void)
{
    if (command_is_unsafe()) {
        note_failure("names can't be looked up after the program has set a seccomp filter", 0);
        return;
    }
    struct builder library = builder_on(helper.library, sizeof helper.library);
    lookup_beside_shim(&library, "libtreeprof-reader.so");
    long result = SYS(SYS_faccessat, AT_FDCWD, helper.library, R_OK);
    if (result < 0) {
        note_failure("libtreeprof-reader.so can't be read: ", result);
    } else if (children_get_another_namespace()) {
        note_failure("names can't be looked up after the program has changed its PID namespace", 0);
    } else if ((result = create_channel()) < 0) {
        note_failure("no shared memory for the process that looks up names: ", result);
    } else if ((result = launch()) != 0) {
        stop(false);
        note_end(result);
    }
    helper.generation++;
}

/* A forked child has none of its parent's channel. At load there is no generation yet. */
static void forget_parents_helper(long pid)
{
    if (helper.pid != pid ||
        (helper.process_generation && helper.process_generation != process_generation)) {
        helper.channel = NULL;
        helper.command = NULL;
        helper.failures = 0;
    }
    helper.pid = pid;
    helper.process_generation = process_has_profile() ? process_generation : 0;
}

bool helper_open(void)
{
    uint64_t mask = signals_block();
    long pid = SYS(SYS_getpid);
    if (!take_lock((uint32_t)pid)) {
        signals_restore(mask);
        return false;
    }
    helper.signal_mask = mask;
    forget_parents_helper(pid);
    if (helper.channel && has_died())
        stop(false);
    if (!helper.channel && helper.failures < MOST_FAILURES_IN_A_ROW)
        start();
    if (helper.channel)
        return true;
    helper_close(false);
    return false;
}

/*
 * A helper that is not detached has a parent that shares the program's memory, and so keeps the
 * profile open. It may stay only with PID 1, whose end is the end of both.
 */
void helper_close(bool asks_often)
{
    if (helper.command && !(asks_often && helper.pid == 1))
        stop(false);
    uint64_t mask = helper.signal_mask;
    set_and_wake(&lock_holder, 0);
    signals_restore(mask);
}

uint32_t helper_generation(void)
{
    return helper.generation;
}

static void add_bytes(const char *bytes, size_t length)
{
    for (struct reader_channel *channel; length > 0 && (channel = helper.channel);) {
        size_t room = READER_CHUNK - channel->length, step = length < room ? length : room;
        memcpy(channel->bytes + channel->length, bytes, step);
        channel->length += step;
        bytes += step;
        length -= step;
        channel->more = length;
        if (length > 0 && pass_turn())
            channel->length = 0;
    }
}

void helper_add(uint64_t number, const void *bytes, size_t length)
{
    add_bytes((const char *)&(struct reader_part){number, length}, sizeof(struct reader_part));
    add_bytes(bytes, length);
    add_bytes((const char *)&(uint64_t){0}, -length % sizeof(uint64_t));
}

static struct reader_reply reply_with_room(size_t length)
{
    if (length > USUAL_REPLY_ROOM)
        return (struct reader_reply){system_map(length), length, length};
    char *spare = __atomic_exchange_n(&spare_reply, NULL, __ATOMIC_ACQUIRE);
    return (struct reader_reply){spare ? spare : system_map(USUAL_REPLY_ROOM), length,
                                 USUAL_REPLY_ROOM};
}

static void relocate(struct reader_reply *reply)
{
    const uint64_t *count = (const uint64_t *)(reply->bytes + reply->length) - 1;
    const uint64_t *offsets = count - *count;
    for (uint64_t i = 0; i < *count; i++)
        *(uintptr_t *)(reply->bytes + offsets[i]) += (uintptr_t)reply->bytes;
    reply->length = (size_t)((const char *)offsets - reply->bytes);
}

/* Without memory for the reply, it still takes every chunk, to stay in step with the helper. */
struct reader_reply helper_ask(void)
{
    struct reader_channel *channel = helper.channel;
    if (!channel || !pass_turn())
        return (struct reader_reply){0};
    struct reader_reply reply = reply_with_room(channel->length + channel->more);
    for (size_t done = 0;;) {
        if (reply.bytes)
            memcpy(reply.bytes + done, channel->bytes, channel->length);
        done += channel->length;
        if (!channel->more)
            break;
        if (!pass_turn()) {
            reader_reply_free(reply);
            return (struct reader_reply){0};
        }
    }
    channel->length = 0;
    helper.failures = 0;
    if (!reply.bytes)
        return (struct reader_reply){0};
    relocate(&reply);
    return reply;
}

void reader_reply_free(struct reader_reply reply)
{
    char *none = NULL;
    if (reply.bytes &&
        !(reply.mapped == USUAL_REPLY_ROOM && SWAP_IF(spare_reply, none, reply.bytes)))
        system_unmap(reply.bytes, reply.mapped);
}
