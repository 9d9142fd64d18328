/*
 * The table of file, socket, polling and sleeping calls. Each takes up to six integers or pointers,
 * which x86-64 and aarch64 pass in registers, so one signature passes them all on unchanged.
 */
#include "shim/preload/io/io.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/socket.h>

#define PARAMETERS (long a, long b, long c, long d, long e, long f)
#define ARGUMENTS (a, b, c, d, e, f)
#define CALL(name, before, outcome, ...) \
    WRAPPER(long, name, PARAMETERS, ARGUMENTS, before, outcome, __VA_ARGS__)
#define NOTHING (void)0

static uint64_t bytes_of_messages(long messages, int count)
{
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += ((const struct mmsghdr *)messages)[i].msg_len;
    return bytes;
}

static int descriptor_of(long stream)
{
    return stream ? ((FILE *)stream)->_fileno : -1;
}

/* Each takes the function, and the name of its leaf, which its other forms share. */
#define READS(name, leaf) \
    CALL(name, call.fd = (int)a, call.amount = bytes_moved(result), READ_LEAF(leaf))
#define WRITES(name, leaf) \
    CALL(name, call.fd = (int)a, call.amount = bytes_moved(result), WRITE_LEAF(leaf))
#define MOVES_MESSAGES(name, leaf) \
    CALL(name, call.fd = (int)a, call.amount = bytes_of_messages(b, (int)result), leaf)
#define COPIES(name, leaf, from, to)                                    \
    CALL(name, (call.fd = (int)(to), call.source_fd = (int)(from)),     \
         call.amount = bytes_moved(result), FILE_LEAF(leaf, IO_COPIES), \
         .amount_metric = METRIC_IO_WRITE_BYTES)
#define USES(name, leaf) CALL(name, call.fd = (int)a, NOTHING, FILE_LEAF(leaf, IO_USES))
#define OPENS(name, leaf) \
    CALL(name, NOTHING, call.fd = forget((int)result), FILE_LEAF(leaf, IO_USES))
#define OPENS_STREAM(name, leaf) \
    CALL(name, NOTHING, call.fd = forget(descriptor_of(result)), FILE_LEAF(leaf, IO_USES))
#define ACCEPTS(name) \
    CALL(name, call.fd = (int)a, call.result = forget((int)result), FILE_LEAF(name, IO_ACCEPTS))
#define BY_PATH(name, leaf) CALL(name, NOTHING, NOTHING, FILE_LEAF(leaf, IO_HAS_NO_FILE))
#define POLLS(name, leaf) CALL(name, NOTHING, NOTHING, IO_LEAF(leaf, METRIC_POLL_WAIT_NS))
#define SLEEPS(name) CALL(name, NOTHING, NOTHING, IO_LEAF(name, METRIC_SLEEP_NS))

/* Not recorded, but a descriptor's number may now stand for another file. */
#define RENUMBERS(name, before, after)                    \
    DEFINE_WRAPPER(long, name, PARAMETERS)                \
    {                                                     \
        before;                                           \
        long result = NEXT_AFTER_WRAPPER(name) ARGUMENTS; \
        if ((int)result >= 0)                             \
            (after);                                      \
        return result;                                    \
    }
#define CREATES(name) RENUMBERS(name, NOTHING, forget((int)result))
#define CREATES_PAIR(name, pair) \
    RENUMBERS(name, NOTHING, (forget(((int *)(pair))[0]), forget(((int *)(pair))[1])))

static void forget_range(long first, long last)
{
    if (treeprof_private_forget_descriptors)
        treeprof_private_forget_descriptors((unsigned)first, (unsigned)last);
}

// clang-format off
READS(read, read)           READS(__read_chk, read)
READS(pread, pread)         READS(pread64, pread)
READS(__pread_chk, pread)   READS(__pread64_chk, pread)
READS(readv, readv)
READS(preadv, preadv)       READS(preadv64, preadv)
READS(preadv2, preadv2)     READS(preadv64v2, preadv2)
READS(recv, recv)           READS(__recv_chk, recv)
READS(recvfrom, recvfrom)   READS(__recvfrom_chk, recvfrom)
READS(recvmsg, recvmsg)
MOVES_MESSAGES(recvmmsg, READ_LEAF(recvmmsg))

WRITES(write, write)
WRITES(pwrite, pwrite)      WRITES(pwrite64, pwrite)
WRITES(writev, writev)
WRITES(pwritev, pwritev)    WRITES(pwritev64, pwritev)
WRITES(pwritev2, pwritev2)  WRITES(pwritev64v2, pwritev2)
WRITES(send, send)
WRITES(sendto, sendto)
WRITES(sendmsg, sendmsg)
MOVES_MESSAGES(sendmmsg, WRITE_LEAF(sendmmsg))

COPIES(sendfile, sendfile, b, a)    COPIES(sendfile64, sendfile, b, a)
COPIES(splice, splice, a, c)
COPIES(copy_file_range, copy_file_range, a, c)

OPENS(open, open)           OPENS(open64, open)
OPENS(__open_2, open)       OPENS(__open64_2, open)
OPENS(openat, openat)       OPENS(openat64, openat)
OPENS(__openat_2, openat)   OPENS(__openat64_2, openat)
OPENS(creat, creat)         OPENS(creat64, creat)
OPENS_STREAM(fopen, fopen)      OPENS_STREAM(fopen64, fopen)
OPENS_STREAM(freopen, freopen)  OPENS_STREAM(freopen64, freopen)
ACCEPTS(accept)
ACCEPTS(accept4)
CALL(connect, NOTHING, call.fd = forget((int)a), FILE_LEAF(connect, IO_USES))
CALL(close, prepare_to_close(&call, (int)a), forget((int)a), CLOSE_LEAF)

USES(fsync, fsync)
USES(fdatasync, fdatasync)
USES(syncfs, syncfs)
USES(sync_file_range, sync_file_range)
USES(ftruncate, ftruncate)  USES(ftruncate64, ftruncate)
USES(fallocate, fallocate)  USES(fallocate64, fallocate)
USES(posix_fallocate, posix_fallocate)  USES(posix_fallocate64, posix_fallocate)
USES(flock, flock)

BY_PATH(stat, stat)         BY_PATH(stat64, stat)
BY_PATH(lstat, lstat)       BY_PATH(lstat64, lstat)
BY_PATH(fstatat, fstatat)   BY_PATH(fstatat64, fstatat)
BY_PATH(rename, rename)
BY_PATH(renameat, renameat)
BY_PATH(unlink, unlink)
BY_PATH(unlinkat, unlinkat)
BY_PATH(remove, remove)
BY_PATH(mkdir, mkdir)
BY_PATH(rmdir, rmdir)
BY_PATH(msync, msync)
BY_PATH(sync, sync)

POLLS(poll, poll)           POLLS(__poll_chk, poll)
POLLS(ppoll, ppoll)         POLLS(__ppoll_chk, ppoll)
POLLS(select, select)
POLLS(pselect, pselect)
POLLS(epoll_wait, epoll_wait)
POLLS(epoll_pwait, epoll_pwait)
#if __GLIBC_PREREQ(2, 35)
POLLS(epoll_pwait2, epoll_pwait2)
#endif

SLEEPS(sleep)
SLEEPS(usleep)
SLEEPS(nanosleep)
SLEEPS(clock_nanosleep)
SLEEPS(thrd_sleep)
SLEEPS(pause)

CREATES(dup)
CREATES(dup2)
CREATES(dup3)
CREATES(socket)
CREATES(eventfd)
CREATES(timerfd_create)
CREATES(signalfd)
CREATES_PAIR(pipe, a)
CREATES_PAIR(pipe2, a)
CREATES_PAIR(socketpair, d)
RENUMBERS(closedir, int fd = a ? dirfd((DIR *)a) : -1, forget(fd))
#if __GLIBC_PREREQ(2, 34)
RENUMBERS(close_range, NOTHING, forget_range(a, b))
RENUMBERS(closefrom, forget_range(a, UINT_MAX), NOTHING)
#endif

/* A function that neither programs nor sanitizers define. */
static long own_syncfs PARAMETERS __attribute__((alias("syncfs")));
const struct wrapped treeprof_private_io = {"syncfs", (void (*)(void))own_syncfs,
                                            (void (*)(void))wrap_syncfs};
// clang-format on
