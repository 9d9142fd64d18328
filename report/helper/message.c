/* Taking requests apart, and putting replies together. */
#include "format/file.h"
#include "report/helper/helper.h"

#include <sys/mman.h>

size_t message_add(struct message *message, const void *bytes, size_t length)
{
    size_t offset = message->length;
    message->length += length;
    if (message->length >= message->capacity) {
        message->capacity = 2 * message->length + 1;
        message->bytes = reallocate(message->bytes, message->capacity, 1);
    }
    if (bytes)
        memcpy(message->bytes + offset, bytes, length);
    else
        memset(message->bytes + offset, 0, length);
    return offset;
}

void request_parse(struct request *request, const struct message *message)
{
    request->parts.count = 0;
    struct reader_part head;
    for (size_t at = 0; at + sizeof head <= message->length; at += (head.length + 7) / 8 * 8) {
        memcpy(&head, message->bytes + at, sizeof head);
        at += sizeof head;
        if (head.length > message->length - at)
            return;
        if (at == sizeof head)
            request->kind = (enum reader_request)head.number;
        else
            *ARRAY_ADD(request->parts) =
                (struct part){head.number, message->bytes + at, head.length};
    }
}

/* Mapped, so that the pages that no piece touches take no memory. */
static void grow(struct file_copy *copy, size_t size)
{
    void *bytes = copy->bytes ? mremap(copy->bytes, copy->size, size, MREMAP_MAYMOVE)
                              : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        memory_exhausted();
    *copy = (struct file_copy){bytes, size};
}

void file_copy_update(struct file_copy *copy, const struct request *request)
{
    struct file_header header;
    copy_padded(&header, sizeof header, request->parts.items->bytes, request->parts.items->length);
    if (header.length > copy->size)
        grow(copy, header.length);
    ARRAY_EACH(part, request->parts)
        if (part->number < copy->size && part->length <= copy->size - part->number)
            memcpy(copy->bytes + part->number, part->bytes, part->length);
}

void file_copy_free(struct file_copy *copy)
{
    munmap(copy->bytes, copy->size);
}

size_t reply_add(struct reply *reply, const void *bytes, size_t length)
{
    size_t offset = message_add(&reply->message, bytes, length);
    message_add(&reply->message, NULL, -length % sizeof(uint64_t));
    return offset;
}

size_t reply_add_text(struct reply *reply, const char *text)
{
    return reply_add(reply, text, strlen(text) + 1);
}

void reply_point(struct reply *reply, size_t pointer, size_t target)
{
    if (!target)
        return;
    memcpy(reply->message.bytes + pointer, &target, sizeof target);
    *ARRAY_ADD(reply->pointers) = pointer;
}
