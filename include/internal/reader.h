/*
 * What the shim and its helper process say to each other. The helper is the treeprof command with
 * libtreeprof-reader.so loaded. Both come from one build, so none of this has a version.
 */
#ifndef INTERNAL_READER_H
#define INTERNAL_READER_H

#include <pthread.h>
#include <stdint.h>

/* treeprof READER_OPTION LIBRARY SEGMENT_ID [READER_DETACH] calls the library's READER_ENTRY. */
#define READER_OPTION "--names-helper"
#define READER_DETACH "detach"
#define READER_ENTRY "treeprof_reader_serve"
typedef int reader_entry(int argc, char **argv);

enum {
    READER_CHUNK = 256 << 10,
    READER_POLL_NS = 100000000 /* How often a side that waits checks that the other is alive. */
};

enum reader_turn {
    READER_TURN_OF_SHIM,
    READER_TURN_OF_HELPER,
    READER_CLOSED
};

/*
 * A System V shared memory segment, which needs no descriptor. A request and its reply each cross
 * it in chunks, and the receiver passes the turn back for the next chunk.
 */
struct reader_channel {
    uint32_t turn;   /* A futex. */
    uint32_t length; /* Of this chunk. */
    uint64_t more;   /* 0 in a message's last chunk. In a reply, the bytes still to come. */
    /* Robust, and held by the helper: the kernel marks it when the helper dies. */
    pthread_mutex_t alive;
    _Alignas(64) char bytes[READER_CHUNK];
};

/* A request is a list of parts: each is this head and then its bytes, padded to 8. */
struct reader_part {
    uint64_t number, length;
};

struct reader_module {
    uint64_t size, modified_ns, pid;
};

/*
 * The first part's number is the kind of request.
 *
 * Requests about a module go on with four parts: a struct reader_module, its path, its build ID,
 * and the question.
 *
 * Requests about the profile go on with pieces of the live file (number: the offset).
 */
enum reader_request {
    /* Question: texts that each end in a NUL, and an enum reader_match. Reply: ELF addresses. */
    READER_FIND_FUNCTIONS,
    /* Question: an ELF address. Reply: a string. */
    READER_NAME_FUNCTION,
    /* The pieces are an image with one tree. Reply: a count, and that many struct treeprof_node. */
    READER_VISIT,
    /*
     * The helper keeps the pieces for later traces. Parts with the number READER_ITEMS hold the
     * trace's timeline items. Reply: a struct treeprof_trace, or a string to log; nothing on
     * failure.
     */
    READER_TRACE,
    READER_LOG_TRACE
};

#define READER_ITEMS UINT64_MAX

enum reader_match {
    MATCH_NAME,   /* As --trace takes it. */
    MATCH_PATTERN /* An extended regular expression, as --focus takes it. */
};

/*
 * A reply's pointers are sent as offsets from its start. So each reply ends with the offsets of its
 * pointers, and then their count, all as uint64_t.
 */

#endif
