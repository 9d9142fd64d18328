#include "shim/file/writer.h"

#include "format/writer_lock.h"
#include "shim/file/arena.h"
#include "shim/os/system.h"
#include "shim/os/text.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

static void identify(struct live_process *process)
{
    struct stat namespace = {0};
    SYS(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &namespace, 0);
    process->pid_namespace = (uint32_t) namespace.st_ino;
    system_read_file("/proc/sys/kernel/random/boot_id", process->boot_id, sizeof process->boot_id);
}

/*
 * The lock lasts as long as the open file does, and a mapping keeps that open with no descriptor
 * that the program could close. Not the arena's mapping, which a forked child inherits.
 */
static void lock_through_mapping(int fd)
{
    struct flock lock = writer_lock(F_WRLCK);
    if (SYS(SYS_fcntl, fd, F_OFD_SETLK, &lock) < 0)
        return;
    long page = SYS(SYS_mmap, NULL, MIN_PAGE_SIZE, PROT_NONE, MAP_PRIVATE, fd, 0);
    if (!system_failed(page))
        SYS(SYS_madvise, page, MIN_PAGE_SIZE, MADV_DONTFORK);
}

bool writer_holds_lock(int fd)
{
    struct flock lock = writer_lock(F_RDLCK);
    return SYS(SYS_fcntl, fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void writer_claim(const char *path, struct live_process *process)
{
    identify(process);
    int fd = system_open(path, O_RDWR | O_NOFOLLOW, 0);
    lock_through_mapping(fd);
    SYS(SYS_close, fd);
    /* Some file systems have no locks. On overlayfs a mapping holds another file, one below. */
    fd = system_open(path, O_RDONLY | O_NOFOLLOW, 0);
    process->is_locked = writer_holds_lock(fd);
    SYS(SYS_close, fd);
}

/* Not on the stack, which may be a small one. */
struct comparison {
    struct arena_head head;
    struct live_process other, own;
};

/* For a file that could not be locked, or that the first release wrote. */
static bool runs_without_lock(int fd, struct comparison *read)
{
    struct live_process *other = &read->other;
    const struct file_section *section = &read->head.sections[LIVE_PROCESS - 1];
    SYS(SYS_pread64, fd, &read->head, sizeof read->head, 0);
    if (memcmp(read->head.header.magic, FILE_MAGIC, sizeof read->head.header.magic) != 0 ||
        read->head.header.form != FILE_LIVE)
        return false;
    size_t size = section->record_size < sizeof *other ? section->record_size : sizeof *other;
    SYS(SYS_pread64, fd, other, size, section->offset);
    identify(&read->own);
    if (other->is_locked || other->state != LIVE_PROCESS_RUNNING || other->ending ||
        memcmp(other->boot_id, read->own.boot_id, sizeof other->boot_id) != 0)
        return false;
    if (other->pid_namespace && other->pid_namespace != read->own.pid_namespace)
        return true;
    return (int32_t)other->pid > 0 && SYS(SYS_kill, other->pid, 0) != -ESRCH;
}

bool writer_is_running(int fd)
{
    if (writer_holds_lock(fd))
        return true;
    struct comparison *comparison = system_map(sizeof *comparison);
    if (!comparison)
        return true;
    bool running = runs_without_lock(fd, comparison);
    system_unmap(comparison, sizeof *comparison);
    return running;
}
