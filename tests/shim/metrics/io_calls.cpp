// Makes calls of every kind between two calls of getppid, which mark them in a trace of the kernel.
#include "testing.h"

#include <fstream>
#include <iostream>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>

static char buffer[5000];
static volatile size_t size = 1000; // Unknown to the compiler, so that it fortifies the calls.
static volatile int flags = O_RDWR;

static NOINLINE void plain_calls()
{
    close(creat("data", 0600));
    int file = open("data", flags);
    struct iovec parts[] = {{buffer, 300}, {buffer, 400}};
    for (int i = 0; i < 7; i++)
        REQUIRE(write(file, buffer, size) == 1000);
    REQUIRE(writev(file, parts, 2) == 700 && pwrite(file, buffer, size, 0) == 1000);
    REQUIRE(pwritev(file, parts, 2, 0) == 700 && fdatasync(file) == 0 && fsync(file) == 0);
    REQUIRE(pread(file, buffer, size, 7200) == 500 && preadv(file, parts, 2, 0) == 700);
    REQUIRE(lseek(file, 0, SEEK_SET) == 0 && readv(file, parts, 2) == 700);
    while (read(file, buffer, size) > 0)
        continue;
    int copy = openat(AT_FDCWD, "copy", O_WRONLY | O_CREAT, 0600);
    off_t from = 0;
    REQUIRE(sendfile(copy, file, &from, 123) == 123 && ftruncate(copy, 0) == 0);
    REQUIRE(close(copy) == 0 && close(file) == 0 && read(file, buffer, size) == -1);
}

static NOINLINE void socket_calls()
{
    int pair[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0);
    struct iovec part = {buffer, 50};
    struct mmsghdr messages[2] = {};
    for (struct mmsghdr &message : messages) {
        message.msg_hdr.msg_iov = &part;
        message.msg_hdr.msg_iovlen = 1;
    }
    struct pollfd ready = {pair[1], POLLIN, 0};
    REQUIRE(sendto(pair[0], buffer, 10, 0, nullptr, 0) == 10 && poll(&ready, size / 1000, 0) == 1);
    REQUIRE(recvfrom(pair[1], buffer, size, 0, nullptr, nullptr) == 10);
    REQUIRE(sendmsg(pair[0], &messages[0].msg_hdr, 0) == 50);
    REQUIRE(recvmsg(pair[1], &messages[0].msg_hdr, 0) == 50);
    REQUIRE(sendmmsg(pair[0], messages, 2, 0) == 2 &&
            recvmmsg(pair[1], messages, 2, 0, nullptr) == 2);
}

static NOINLINE void stdio_calls()
{
    FILE *stream = fopen("text", "w+");
    for (int i = 0; i < 3000; i++)
        fprintf(stream, "line %d\n", i);
    REQUIRE(fwrite(buffer, 1, sizeof buffer, stream) == sizeof buffer);
    rewind(stream);
    while (getc_unlocked(stream) != EOF)
        continue;
    REQUIRE(fclose(stream) == 0);
    stream = fopen("wide", "w");
    REQUIRE(fwprintf(stream, L"wide\n") == 5 && fclose(stream) == 0);
}

static NOINLINE void stream_calls()
{
    std::ofstream("stream").write(buffer, sizeof buffer) << "end" << std::endl;
    std::ifstream("stream").read(buffer, sizeof buffer);
    std::cout << "done" << std::endl;
}

int main()
{
    getppid();
    plain_calls();
    socket_calls();
    stdio_calls();
    stream_calls();
    getppid();
}
