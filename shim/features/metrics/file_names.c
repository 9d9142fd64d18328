#include "shim/features/metrics/file_names.h"

#include "internal/io_calls.h"
#include "shim/os/text.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/un.h>

enum {
    LONGEST_NAME = 400,
    /* Later files add up by folder, and once there are too many of those too, all together. */
    MOST_FILES = 500,
    MOST_FOLDERS = 100,
    NAME_SLOTS = 1024
};

struct live_string *descriptor_names[NAMED_DESCRIPTORS];

static uint32_t descriptors_used; /* One more than the highest that has had a name. */
static struct live_string *names[NAME_SLOTS];
static uint32_t name_count;

void treeprof_private_forget_descriptors(unsigned first, unsigned last)
{
    for (unsigned fd = first, end = LOAD(descriptors_used); fd <= last && fd < end; fd++)
        PUBLISH(descriptor_names[fd], NULL);
}

void *treeprof_private_file_name(int fd)
{
    return file_name_if_known(fd);
}

void file_names_clear(void)
{
    treeprof_private_forget_descriptors(0, NAMED_DESCRIPTORS);
    memset((void *)names, 0, sizeof names);
    name_count = 0;
}

void file_name_set(int fd, struct live_string *name)
{
    if ((unsigned)fd >= NAMED_DESCRIPTORS)
        return;
    uint32_t used = LOAD(descriptors_used);
    while (used <= (uint32_t)fd && !SWAP_IF(descriptors_used, used, (uint32_t)fd + 1))
        continue;
    PUBLISH(descriptor_names[fd], name);
}

/* The name, if it is in use already or there are fewer than `limit`; else NULL. */
static struct live_string *name_within(struct slab *slab, const struct builder *text,
                                       uint32_t limit)
{
    uint32_t hash = string_hash(text->text, text->length) * 0x9e3779b1 >> 16;
    for (uint32_t step = 0; step < NAME_SLOTS; step++) {
        struct live_string **slot = &names[(hash + step) % NAME_SLOTS], *name = LOAD(*slot);
        if (!name) {
            struct live_string *added =
                LOAD(name_count) < limit ? intern_bytes(slab, text->text, text->length) : NULL;
            if (!added || SWAP_IF(*slot, name, added)) {
                __atomic_fetch_add(&name_count, added != NULL, __ATOMIC_RELAXED);
                return added;
            }
        }
        if (string_is(name, text->text, text->length))
            return name;
    }
    return NULL;
}

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char bytes[sizeof(struct sockaddr_un) + 1]; /* Ends a path that fills sun_path. */
};

static void add_ipv6(struct builder *text, const uint8_t *bytes)
{
    int gap = 0, gap_end; /* The first run of zero groups is left out. */
    while (gap < 16 && (bytes[gap] || bytes[gap + 1]))
        gap += 2;
    for (gap_end = gap; gap_end < 16 && !bytes[gap_end] && !bytes[gap_end + 1];)
        gap_end += 2;
    builder_add(text, "[");
    for (int at = 0; at < 16; at += 2) {
        builder_add(text, at == gap ? "::" : at && (at < gap || at > gap_end) ? ":" : "");
        unsigned group = (unsigned)bytes[at] << 8 | bytes[at + 1];
        for (int shift = 12; shift >= 0 && (at < gap || at >= gap_end); shift -= 4)
            if (group >> shift || !shift)
                builder_add_bytes(text, &"0123456789abcdef"[group >> shift & 15], 1);
    }
    builder_add(text, "]");
}

static void add_inet_address(struct builder *text, const union address *address)
{
    if (address->any.sa_family == AF_INET6)
        add_ipv6(text, address->v6.sin6_addr.s6_addr);
    for (int i = 0; address->any.sa_family == AF_INET && i < 4; i++) {
        builder_add(text, i ? "." : "");
        builder_add_number(text, ((const uint8_t *)&address->v4.sin_addr)[i]);
    }
    builder_add(text, ":");
    builder_add_number(text, __builtin_bswap16(address->v4.sin_port));
}

static int socket_option(int fd, int option)
{
    int value = 0;
    socklen_t size = sizeof value;
    SYS(SYS_getsockopt, fd, SOL_SOCKET, option, &value, &size);
    return value;
}

/* By its peer if it has one, and else by its own address. False if it has neither. */
static bool describe_socket(struct builder *text, int fd)
{
    union address own = {.bytes = ""}, peer = {.bytes = ""};
    socklen_t size = sizeof own.local;
    SYS(SYS_getsockname, fd, &own, &size);
    const char *own_words = socket_option(fd, SO_ACCEPTCONN) ? " server " : " at ";
    if (own.any.sa_family == AF_INET || own.any.sa_family == AF_INET6) {
        /* Unlike getpeername, this answers while a connection is still being made. */
        bool has_peer = SYS(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERNAME, &peer, &size) == 0;
        BUILDER_ADD_ALL(text, socket_option(fd, SO_TYPE) == SOCK_STREAM ? "TCP" : "UDP",
                        has_peer ? " to " : own_words);
        add_inet_address(text, has_peer ? &peer : &own);
        return true;
    }
    builder_add(text, own.any.sa_family == AF_UNIX ? "Unix socket" : "socket");
    size = sizeof peer.local;
    if (own.any.sa_family != AF_UNIX)
        return false;
    SYS(SYS_getpeername, fd, &peer, &size);
    bool has_peer = peer.local.sun_path[0] || peer.local.sun_path[1];
    const char *path = has_peer ? peer.local.sun_path : own.local.sun_path;
    if (path[0] || path[1])
        BUILDER_ADD_ALL(text, has_peer ? " to " : own_words, *path ? "" : "@", path + !*path);
    return path[0] || path[1];
}

/* Pipes and the like go by descriptor: their inode numbers mean nothing, and have no bound. */
static bool describe(struct builder *text, int fd)
{
    char link[40];
    struct builder path = builder_on(link, sizeof link);
    builder_add(&path, "/proc/thread-self/fd/");
    builder_add_number(&path, (uint64_t)fd);
    long length = SYS(SYS_readlinkat, AT_FDCWD, link, text->text, text->size - 1);
    if (length < 0 && SYS(SYS_fcntl, fd, F_GETFD) < 0)
        return false;
    text->length = length < 0 ? 0 : (size_t)length;
    text->text[text->length] = '\0';
    if (text->text[0] == '/')
        return true;
    bool is_socket = text_after(text->text, "socket:");
    const char *kind = text_after(text->text, "anon_inode:");
    path = builder_on(link, sizeof link);
    for (kind = kind ? kind : text->text; *kind && *kind != ':'; kind++)
        builder_add_bytes(&path, kind, *kind != '[' && *kind != ']');
    *text = builder_on(text->text, text->size);
    if (is_socket && describe_socket(text, fd))
        return true;
    BUILDER_ADD_ALL(text, is_socket ? "" : *link ? link : "file", " (fd ");
    builder_add_number(text, (uint64_t)fd);
    builder_add(text, ")");
    return true;
}

struct live_string *file_name_find(struct slab *slab, int fd)
{
    char buffer[LONGEST_NAME];
    struct builder text = builder_on(buffer, sizeof buffer);
    if (fd < 0 || !describe(&text, fd))
        return NULL;
    struct live_string *name = name_within(slab, &text, MOST_FILES);
    if (!name && buffer[0] == '/') {
        text.length = (size_t)(text_base_name(buffer) - buffer);
        builder_add(&text, "[other files]");
        name = name_within(slab, &text, MOST_FILES + MOST_FOLDERS);
    }
    name = name ? name : intern_text(slab, "[others]");
    file_name_set(fd, name);
    return name;
}
