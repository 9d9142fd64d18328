/*
 * The helper process, which does whatever needs libelf, libdw or malloc. It starts at the first
 * request and ends with the program. Nothing here uses libc, so a hook or a signal handler may ask.
 */
#ifndef SHIM_CORE_HELPER_H
#define SHIM_CORE_HELPER_H

#include "internal/reader.h"

#include <stdbool.h>
#include <stddef.h>

/*
 * Takes the helper for this thread, and blocks signals, until helper_close. If there is no helper
 * to be had, it warns and returns false, and nothing is to be closed.
 */
bool helper_open(void);
/* `asks_often`: the caller will be back at each call of some function of the program's. */
void helper_close(bool asks_often);
/* Changes with each new helper, which knows nothing that an earlier one was told. */
uint32_t helper_generation(void);

/* Adds a part to the request: see enum reader_request. */
void helper_add(uint64_t number, const void *bytes, size_t length);

struct reader_reply {
    char *bytes; /* NULL if there is none. */
    size_t length, mapped;
};

/* Sends the request. The reply's pointers are ready to use, and it outlasts helper_close. */
struct reader_reply helper_ask(void);
void reader_reply_free(struct reader_reply reply);

#endif
