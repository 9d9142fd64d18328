#include "shim/os/descriptor.h"

#include "shim/os/system.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>

static uint64_t kept_count;

static void forget(struct descriptor *kept)
{
    *kept = (struct descriptor){0};
    __atomic_fetch_sub(&kept_count, 1, __ATOMIC_RELAXED);
}

static uint64_t event_id(int fd)
{
    uint64_t id = 0;
    SYS(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id);
    return id;
}

bool descriptor_keep(struct descriptor *kept, int fd, bool is_perf_event)
{
    uint64_t limit = system_limit(RLIMIT_NOFILE), share = limit / 8;
    /* The kernel's table grows to the highest number, and every fork copies it. */
    uint64_t lowest = limit - share < FD_SETSIZE ? limit - share : FD_SETSIZE;
    struct stat status = {0};
    long copy = -1;
    if (__atomic_fetch_add(&kept_count, 1, __ATOMIC_RELAXED) < share &&
        SYS(SYS_fstat, fd, &status) == 0)
        copy = SYS(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest);
    if (copy <= 0) {
        forget(kept);
        return false;
    }
    *kept = (struct descriptor){.fd = (int)copy,
                                .device = status.st_dev,
                                .inode = status.st_ino,
                                .event_id = is_perf_event ? event_id(fd) : 0};
    return true;
}

bool descriptor_is_ours(struct descriptor *kept)
{
    if (!kept->fd)
        return false;
    struct stat status = {0};
    if (SYS(SYS_fstat, kept->fd, &status) == 0 && status.st_dev == kept->device &&
        status.st_ino == kept->inode && (!kept->event_id || event_id(kept->fd) == kept->event_id))
        return true;
    forget(kept);
    return false;
}

void descriptor_close(struct descriptor *kept)
{
    if (!descriptor_is_ours(kept))
        return;
    SYS(SYS_close, kept->fd);
    forget(kept);
}
