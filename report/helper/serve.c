/* The helper's life: it attaches the shim's channel, and answers until the program is gone. */
#include "report/helper/helper.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) reader_entry treeprof_reader_serve;

struct connection {
    int segment;
    struct reader_channel *channel;
};

/* A program that has exited, been killed or called exec no longer has the segment. */
static bool program_is_attached(const struct connection *connection)
{
    struct shmid_ds status;
    return shmctl(connection->segment, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}

static bool wait_for_turn(const struct connection *connection)
{
    uint32_t *word = &connection->channel->turn;
    uint32_t turn;
    while ((turn = __atomic_load_n(word, __ATOMIC_ACQUIRE)) == READER_TURN_OF_SHIM) {
        struct timespec poll = {0, READER_POLL_NS};
        if (syscall(SYS_futex, word, FUTEX_WAIT, turn, &poll) != 0 && errno == ETIMEDOUT &&
            !program_is_attached(connection))
            return false;
    }
    return turn == READER_TURN_OF_HELPER;
}

/* False once the program is gone, or has closed the channel. */
static bool pass_turn(const struct connection *connection)
{
    uint32_t *word = &connection->channel->turn;
    uint32_t own = READER_TURN_OF_HELPER;
    __atomic_compare_exchange_n(word, &own, READER_TURN_OF_SHIM, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    syscall(SYS_futex, word, FUTEX_WAKE, 1);
    return wait_for_turn(connection);
}

static bool receive(const struct connection *connection, struct message *message)
{
    const struct reader_channel *channel = connection->channel;
    message->length = 0;
    do
        message_add(message, channel->bytes, channel->length % (READER_CHUNK + 1));
    while (channel->more && pass_turn(connection));
    return !channel->more;
}

/* Returns when the next request has begun. */
static bool send_reply(const struct connection *connection, struct reply *reply)
{
    struct reader_channel *channel = connection->channel;
    struct message *message = &reply->message;
    uint64_t count = reply->pointers.count;
    message_add(message, reply->pointers.items, count * sizeof count);
    message_add(message, &count, sizeof count);
    for (size_t done = 0; done < message->length;) {
        size_t left = message->length - done, step = left < READER_CHUNK ? left : READER_CHUNK;
        memcpy(channel->bytes, message->bytes + done, step);
        channel->length = (uint32_t)step;
        channel->more = left - step;
        done += step;
        if (!pass_turn(connection))
            return false;
    }
    return true;
}

static void answer(const struct request *request, struct reply *reply)
{
    static const struct {
        void (*answer)(const struct request *request, struct reply *reply);
        uint32_t least_parts;
    } kinds[] = {[READER_FIND_FUNCTIONS] = {answer_find_functions, 4},
                 [READER_NAME_FUNCTION] = {answer_name_function, 4},
                 [READER_VISIT] = {answer_visit, 1},
                 [READER_TRACE] = {answer_trace, 1},
                 [READER_LOG_TRACE] = {answer_trace, 1}};
    reply->message.length = reply->pointers.count = 0;
    if (request->kind < COUNT_OF(kinds) && request->parts.count >= kinds[request->kind].least_parts)
        kinds[request->kind].answer(request, reply);
}

static void serve(const struct connection *connection)
{
    struct message message = {0};
    struct request request = {.symbolizer = symbolizer_create()};
    struct reply reply = {0};
    for (bool goes_on = wait_for_turn(connection); goes_on && receive(connection, &message);) {
        request_parse(&request, &message);
        answer(&request, &reply);
        goes_on = send_reply(connection, &reply);
    }
    free(message.bytes);
    free(request.parts.items);
    free(reply.message.bytes);
    free(reply.pointers.items);
    symbolizer_free(request.symbolizer);
}

static void hold_until_death(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutex_lock(mutex);
}

/* The arguments are the segment's ID, and perhaps READER_DETACH. */
int treeprof_reader_serve(int argc, char **argv)
{
    closefrom(STDERR_FILENO + 1); /* Before Linux 5.9, the shim could not close them. */
    prctl(PR_SET_NAME, "treeprof-names");
    struct connection connection = {.segment = (int)strtol(argv[0], NULL, 10)};
    connection.channel = shmat(connection.segment, NULL, 0);
    if ((intptr_t)connection.channel == -1)
        return EXIT_FAILURE;
    pid_t child = argc > 1 ? fork() : 0;
    if (child != 0)
        return child < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    hold_until_death(&connection.channel->alive);
    serve(&connection);
    return EXIT_SUCCESS;
}
