/*
 * A call's bytes. Only arguments that the standard calls significant on this rank are looked at:
 * asking the size of any other type could abort the program.
 */
#include "shim/preload/mpi/mpi.h"

enum {
    REQUEST_BITS = 17,
    MOST_PROBES = 128
};

/* Libraries reuse their handles, so a slot is never given up. */
static struct request {
    word handle;
    uint64_t bytes;
} requests[1 << REQUEST_BITS];

/* NULL if there is none, or no room. */
static struct request *request_slot(word handle, bool adds)
{
    size_t first = handle * 0x9e3779b97f4a7c15 >> (64 - REQUEST_BITS);
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        struct request *slot = &requests[(first + probe) % (1 << REQUEST_BITS)];
        word held = LOAD(slot->handle);
        if (!held && !adds)
            break;
        if (!held && __atomic_compare_exchange_n(&slot->handle, &held, handle, false,
                                                 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return slot;
        if (held == handle)
            return slot;
    }
    return NULL;
}

static word handle_in(word array, int index)
{
    return known_library->handles_are_ints ? ((const uint32_t *)array)[index]
                                           : ((const word *)array)[index];
}

static word count_in(const struct arguments *call, word array, int index)
{
    return call->is_large ? (word)((const int64_t *)array)[index]
                          : (word)((const int *)array)[index];
}

static uint64_t bytes_of(int64_t count, word type)
{
    int64_t size = 0;
    if (count > 0)
        known_library->type_size(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static uint64_t block(const struct arguments *call, word count, word type)
{
    return bytes_of(call->is_large ? (int64_t)count : (int)count, type);
}

static uint64_t block_at(const struct arguments *call, int place)
{
    return block(call, call->at[place], call->at[place + 1]);
}

static uint64_t blocks(const struct arguments *call, word counts, word type, int number)
{
    word sum = 0;
    for (int i = 0; i < number; i++)
        sum += count_in(call, counts, i);
    return bytes_of((int64_t)sum, type);
}

static uint64_t typed_blocks(const struct arguments *call, word counts, word types, int number)
{
    uint64_t sum = 0;
    for (int i = 0; i < number; i++)
        sum += block(call, count_in(call, counts, i), handle_in(types, i));
    return sum;
}

static int ask(int (*question)(word comm, int *answer), word comm)
{
    int answer = 0;
    question(comm, &answer);
    return answer;
}

static int peers(word comm)
{
    bool is_inter = ask(known_library->comm_test_inter, comm);
    return ask(is_inter ? known_library->comm_remote_size : known_library->comm_size, comm);
}

static int neighbours(word comm)
{
    const struct library *mpi = known_library;
    int topology = ask(mpi->topo_test, comm), in, out = 0, is_weighted;
    if (topology == mpi->cartesian)
        return 2 * ask(mpi->cartdim_get, comm);
    if (topology == mpi->graph)
        mpi->graph_neighbors_count(comm, ask(mpi->comm_rank, comm), &out);
    else
        mpi->dist_graph_neighbors_count(comm, &in, &out, &is_weighted);
    return out;
}

static bool is_nobody(word rank)
{
    return (int)rank == known_library->proc_null;
}

static bool is_in_place(word buffer)
{
    return buffer == known_library->in_place;
}

static uint64_t message(const struct arguments *call, int buffer)
{
    return is_nobody(call->at[buffer + 3]) ? 0 : block_at(call, buffer + 1);
}

static uint64_t received(const struct arguments *call)
{
    return known_library->status_bytes((const struct status *)call->at[call->count - 1]);
}

static uint64_t started(word handles, int number)
{
    uint64_t sum = 0;
    for (int i = 0; i < number; i++) {
        const struct request *slot = request_slot(handle_in(handles, i), false);
        sum += slot ? slot->bytes : 0;
    }
    return sum;
}

static void remember(const struct arguments *call, enum mpi_problem *problem)
{
    struct request *slot = request_slot(handle_in(call->at[call->count - 1], 0), true);
    if (slot)
        slot->bytes = message(call, 0);
    else
        *problem = MPI_TOO_MANY_REQUESTS;
}

void bytes_prepare(enum byte_rule rule, struct arguments *arguments)
{
    if (rule == BYTES_RECEIVED || rule == BYTES_EXCHANGED) {
        word *status = &arguments->at[arguments->count - 1];
        arguments->own_status = (struct status){0};
        if (*status == known_library->status_ignore)
            *status = (word)&arguments->own_status;
    } else if (rule == BYTES_FREED && arguments->at[0]) {
        /* The handle may next go to a request that a function with no wrapper makes. */
        struct request *slot = request_slot(handle_in(arguments->at[0], 0), false);
        if (slot)
            slot->bytes = 0;
    }
}

/* On an intercommunicator, the root's group passes a negative root, and has no block of its own. */
static uint64_t collective(enum byte_rule rule, const struct arguments *call)
{
    const word *at = call->at;
    int sent = is_in_place(at[0]) ? 4 : 1; /* Then the receiving arguments describe it. */
    int sent_v = is_in_place(at[0]) ? 5 : 1;
    switch (rule) {
    case BYTES_REDUCE:
        return (int)at[5] < 0 ? 0 : block_at(call, 2);
    case BYTES_REDUCE_SCATTER:
        return blocks(call, at[2], at[3], ask(known_library->comm_size, at[5]));
    case BYTES_REDUCE_SCATTER_BLOCK:
        return block_at(call, 2) * (uint64_t)ask(known_library->comm_size, at[5]);
    case BYTES_GATHER:
        return (int)at[6] < 0 ? 0 : block_at(call, sent);
    case BYTES_GATHERV:
        if ((int)at[7] < 0)
            return 0;
        return is_in_place(at[0]) ? block(call, count_in(call, at[4], (int)at[7]), at[6])
                                  : block_at(call, 1);
    case BYTES_ALLGATHER:
        return block_at(call, sent);
    case BYTES_ALLGATHERV:
        return is_in_place(at[0])
                   ? block(call, count_in(call, at[4], ask(known_library->comm_rank, at[7])), at[6])
                   : block_at(call, 1);
    case BYTES_SCATTER:
        return (int)at[6] < 0 ? 0 : block_at(call, is_in_place(at[3]) ? 1 : 4);
    case BYTES_SCATTERV:
        if ((int)at[7] < 0)
            return 0;
        return is_in_place(at[4]) ? block(call, count_in(call, at[1], (int)at[7]), at[3])
                                  : block_at(call, 5);
    case BYTES_ALLTOALL:
        return block_at(call, sent) * (uint64_t)peers(at[6]);
    case BYTES_ALLTOALLV:
        return blocks(call, at[sent_v], at[sent_v + 2], peers(at[8]));
    case BYTES_ALLTOALLW:
        return typed_blocks(call, at[sent_v], at[sent_v + 2], peers(at[8]));
    case BYTES_NEIGHBOR_ALLTOALL:
        return block_at(call, 1) * (uint64_t)neighbours(at[6]);
    case BYTES_NEIGHBOR_ALLTOALLV:
        return blocks(call, at[1], at[3], neighbours(at[8]));
    case BYTES_NEIGHBOR_ALLTOALLW:
        return typed_blocks(call, at[1], at[3], neighbours(at[8]));
    default:
        return 0;
    }
}

uint64_t bytes_of_call(enum byte_rule rule, const struct arguments *call, enum mpi_problem *problem)
{
    const word *at = call->at;
    switch (rule) {
    case BYTES_RECEIVED:
        return received(call);
    case BYTES_EXCHANGED:
        return message(call, 0) + received(call);
    case BYTES_MESSAGE:
        return message(call, 0);
    case BYTES_TWO_MESSAGES:
        return message(call, 0) + message(call, 5);
    case BYTES_TWO_WAYS:
        return message(call, 0) + (is_nobody(at[5]) ? 0 : block_at(call, 1));
    case BYTES_COUNT_AT_1:
        return block_at(call, 1);
    case BYTES_COUNT_AT_2:
        return block_at(call, 2);
    case BYTES_COUNT_AT_3:
        return block_at(call, 3);
    case BYTES_GET_ACCUMULATE:
        return is_nobody(at[6]) ? 0 : block_at(call, 8);
    case BYTES_FETCH_AND_OP:
        return is_nobody(at[3]) ? 0 : bytes_of(1, at[2]);
    case BYTES_COMPARE_AND_SWAP:
        return is_nobody(at[4]) ? 0 : bytes_of(1, at[3]);
    case BYTES_PERSISTENT:
        remember(call, problem);
        return 0;
    case BYTES_START:
        return started(at[0], 1);
    case BYTES_STARTALL:
        return started(at[1], (int)at[0]);
    default:
        return collective(rule, call);
    }
}
