/* Awkward uses of wrapped calls. The argument chooses one. Each checks its own results. */
#include "known.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <treeprof.h>

static int channel[2];
static char byte;
static volatile int sleeper;
static sigjmp_buf escape;

LEAF(afterwards)

static NOINLINE void results(void)
{
    errno = 1234;
    REQUIRE(write(channel[1], "x", 1) == 1 && read(channel[0], &byte, 1) == 1 && errno == 1234);
    REQUIRE(read(-1, &byte, 1) == -1 && errno == EBADF && close(999) == -1 && errno == EBADF);
    REQUIRE(open("missing/file", O_RDONLY) == -1 && errno == ENOENT && !fopen("missing/file", "r"));
    struct timespec bad = {0, -1};
    REQUIRE(clock_nanosleep(CLOCK_MONOTONIC, 0, &bad, NULL) == EINVAL && errno == ENOENT);
    umask(0);
    struct stat status;
    REQUIRE(open("made", O_CREAT, 0641) >= 0 && stat("made", &status) == 0);
    REQUIRE((status.st_mode & 0777) == 0641);
}

static void on_signal(int number)
{
    if (number == SIGUSR2)
        siglongjmp(escape, 1);
    sleep_ms(30);
}

static UNTRACED void *interrupt(void *number)
{
    await_sleeper(&sleeper);
    syscall(SYS_tgkill, getpid(), sleeper, (long)number);
    return NULL;
}

static NOINLINE void signals(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    sleeper = gettid();
    pthread_t sender = start_thread(interrupt, (void *)SIGUSR1);
    REQUIRE(read(channel[0], &byte, 1) == -1 && errno == EINTR);
    pthread_join(sender, NULL);
    if (!sigsetjmp(escape, 1)) {
        start_thread(interrupt, (void *)SIGUSR2);
        pause();
    }
    afterwards();
}

static void clean_up(void *flag)
{
    *(int *)flag = 1;
}

static void *cancelled(void *flag)
{
    pthread_cleanup_push(clean_up, flag);
    sleeper = gettid();
    REQUIRE(read(channel[0], &byte, 1) == 2);
    pthread_cleanup_pop(0);
    return NULL;
}

static NOINLINE void cancellation(void)
{
    int cleaned = 0;
    void *result;
    pthread_t thread = start_thread(cancelled, &cleaned);
    await_sleeper(&sleeper);
    REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    REQUIRE(result == PTHREAD_CANCELED && cleaned);
}

static void *stuck(void *unused)
{
    sleeper = gettid();
    REQUIRE(read(channel[0], &byte, 1) == 2);
    return unused;
}

static NOINLINE void unfinished(void)
{
    start_thread(stuck, NULL);
    await_sleeper(&sleeper);
    sleep_ms(200);
}

static NOINLINE void commands(void)
{
    REQUIRE(write(channel[1], "before", 6) == 6);
    treeprof_reset();
    REQUIRE(write(channel[1], "on", 2) == 2);
    treeprof_stop();
    REQUIRE(write(channel[1], "stopped", 7) == 7);
    treeprof_start();
    REQUIRE(write(channel[1], "!", 1) == 1);
    pid_t child = fork();
    if (!child)
        exit(write(channel[1], "child", 5) != 5);
    await_success(child);
}

HELPER void put(int fd, size_t size)
{
    static const char zeros[64];
    REQUIRE(write(fd, zeros, size) == (ssize_t)size);
}

/* Every file here has the same descriptor, and gets a number of bytes of its own. */
static NOINLINE void reuse(void)
{
    int fd = creat("first", 0600);
    put(fd, 1);
    syscall(SYS_close, fd);
    FILE *stream = fopen("second", "w");
    REQUIRE(fileno(stream) == fd && fputs("22", stream) >= 0);
    REQUIRE(freopen("third", "w", stream) && fputs("333", stream) >= 0 && fclose(stream) == 0);
    DIR *folder = opendir(".");
    REQUIRE(dirfd(folder) == fd && fsync(fd) == 0 && closedir(folder) == 0);
    REQUIRE(fcntl(channel[1], F_DUPFD, fd) == fd);
    put(fd, 4);
    REQUIRE(dup2(creat("fifth\x1b", 0600), fd) == fd);
    put(fd, 5);
    syscall(SYS_close, fd);
    REQUIRE(eventfd(0, 0) == fd);
    put(fd, 8);
}

static NOINLINE void many(void)
{
    char path[32];
    for (int i = 0; i < 2000; i++) {
        snprintf(path, sizeof path, "%d", i < 1000 ? 0 : i);
        mkdir(path, 0700);
        snprintf(path, sizeof path, "%d/%d", i < 1000 ? 0 : i, i);
        int fd = creat(path, 0600);
        put(fd, 1);
        close(fd);
    }
}

static NOINLINE void converse(void *address, socklen_t size)
{
    int family = ((struct sockaddr *)address)->sa_family, server = socket(family, SOCK_STREAM, 0);
    if (bind(server, address, size) != 0 && family == AF_INET6)
        return;
    REQUIRE(listen(server, 1) == 0 && getsockname(server, address, &size) == 0);
    for (int i = 0; i < 3; i++) {
        int client = socket(family, SOCK_STREAM, 0);
        REQUIRE(connect(client, address, size) == 0 && send(client, "x", 1, 0) == 1);
        int connection = accept(server, NULL, NULL);
        REQUIRE(recv(connection, &byte, 1, 0) == 1 && close(connection) == 0 && close(client) == 0);
    }
}

static NOINLINE void sockets(void)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    struct sockaddr_un local = {AF_UNIX, "socket"};
    converse(&v4, sizeof v4);
    converse(&v6, sizeof v6);
    converse(&local, sizeof local);
    printf("%d %d\n", ntohs(v4.sin_port), ntohs(v6.sin6_port));
}

int main(int count, char **words)
{
#define SCENE(name) \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {SCENE(results),  SCENE(signals), SCENE(cancellation), SCENE(unfinished),
                  SCENE(commands), SCENE(reuse),   SCENE(many),         SCENE(sockets)};
    REQUIRE(count == 2 && pipe(channel) == 0);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(words[1], scenes[i].name) == 0)
            scenes[i].run();
}
