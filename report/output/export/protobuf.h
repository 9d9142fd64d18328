/* Encodes the small part of Protocol Buffers that pprof and Perfetto need. */
#ifndef REPORT_OUTPUT_EXPORT_PROTOBUF_H
#define REPORT_OUTPUT_EXPORT_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty message. Set `length` to 0 to reuse it; free `bytes` at the end. */
struct protobuf {
    unsigned char *bytes;
    size_t length, capacity;
};

void protobuf_number(struct protobuf *message, uint32_t field, uint64_t value);
void protobuf_fixed64(struct protobuf *message, uint32_t field, uint64_t bits);
void protobuf_string(struct protobuf *message, uint32_t field,
                     const char *text); /* Repairs UTF-8. */

/* Bracket an inner message or a packed list: pass the result of the first to the second. */
size_t protobuf_open(struct protobuf *message, uint32_t field);
void protobuf_close(struct protobuf *message, size_t start);
void protobuf_packed_item(struct protobuf *message, uint64_t value);

#endif
