#include "report/output/export/protobuf.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_COUNTED = 2,
    LONGEST_VARINT = 10,
};

static unsigned char *reserve(struct protobuf *message, size_t size)
{
    if (message->length + size > message->capacity) {
        message->capacity = 2 * (message->length + size);
        message->bytes = reallocate(message->bytes, message->capacity, 1);
    }
    return message->bytes + message->length;
}

static size_t encode_varint(unsigned char *bytes, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size] = (unsigned char)value;
    return size + 1;
}

void protobuf_packed_item(struct protobuf *message, uint64_t value)
{
    message->length += encode_varint(reserve(message, LONGEST_VARINT), value);
}

void protobuf_number(struct protobuf *message, uint32_t field, uint64_t value)
{
    protobuf_packed_item(message, field << 3 | WIRE_VARINT);
    protobuf_packed_item(message, value);
}

void protobuf_fixed64(struct protobuf *message, uint32_t field, uint64_t bits)
{
    protobuf_packed_item(message, field << 3 | WIRE_FIXED64);
    unsigned char *bytes = reserve(message, sizeof bits);
    for (size_t i = 0; i < sizeof bits; i++)
        bytes[i] = (unsigned char)(bits >> 8 * i);
    message->length += sizeof bits;
}

void protobuf_string(struct protobuf *message, uint32_t field, const char *text)
{
    char *valid = text_repair(text, strlen(text));
    size_t length = strlen(valid);
    protobuf_packed_item(message, field << 3 | WIRE_COUNTED);
    protobuf_packed_item(message, length);
    memcpy(reserve(message, length), valid, length);
    message->length += length;
    free(valid);
}

/* Leaves one byte for the length, which suits most messages; the rest are moved up on closing. */
size_t protobuf_open(struct protobuf *message, uint32_t field)
{
    protobuf_packed_item(message, field << 3 | WIRE_COUNTED);
    protobuf_packed_item(message, 0);
    return message->length;
}

void protobuf_close(struct protobuf *message, size_t start)
{
    unsigned char prefix[LONGEST_VARINT];
    size_t length = message->length - start;
    size_t extra = encode_varint(prefix, length) - 1;
    if (extra) {
        reserve(message, extra);
        memmove(message->bytes + start + extra, message->bytes + start, length);
        message->length += extra;
    }
    memcpy(message->bytes + start - 1, prefix, extra + 1);
}
