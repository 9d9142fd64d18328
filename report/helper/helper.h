/* The helper process, which answers a profiled program's shim: see internal/reader.h. */
#ifndef REPORT_HELPER_HELPER_H
#define REPORT_HELPER_HELPER_H

#include "base/memory.h"
#include "internal/reader.h"
#include "symbolizer/symbolizer.h"

struct message {
    char *bytes;
    size_t length, capacity;
};

/* Appends the bytes, or zeros for NULL, and returns their offset. */
size_t message_add(struct message *message, const void *bytes, size_t length);

struct part {
    uint64_t number;
    const char *bytes;
    size_t length;
};

struct request {
    enum reader_request kind;
    ARRAY(struct part) parts; /* After the first. */
    struct symbolizer *symbolizer;
};

/* Points into the message. */
void request_parse(struct request *request, const struct message *message);

/* A live file, as far as the shim has sent it. All zeros is empty. */
struct file_copy {
    char *bytes;
    size_t size;
};

/* Adds the request's pieces. The first must hold the file's header. */
void file_copy_update(struct file_copy *copy, const struct request *request);
void file_copy_free(struct file_copy *copy);

struct reply {
    struct message message;
    ARRAY(uint64_t) pointers;
};

/* As message_add, with padding to 8 bytes. */
size_t reply_add(struct reply *reply, const void *bytes, size_t length);
size_t reply_add_text(struct reply *reply, const char *text);
/* Makes the pointer at one offset point to another. A target of 0 leaves it NULL. */
void reply_point(struct reply *reply, size_t pointer, size_t target);

void answer_find_functions(const struct request *request, struct reply *reply);
void answer_name_function(const struct request *request, struct reply *reply);
void answer_visit(const struct request *request, struct reply *reply);
void answer_trace(const struct request *request, struct reply *reply);

#endif
