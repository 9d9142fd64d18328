/*
 * The lock that a process holds on its live file for as long as it can write to it. Unlike a PID,
 * it means the same in every container, and on every host that shares the file.
 */
#ifndef FORMAT_WRITER_LOCK_H
#define FORMAT_WRITER_LOCK_H

#include <fcntl.h>

/*
 * F_WRLCK to take it with F_OFD_SETLK, or F_RDLCK to test it with F_OFD_GETLK. The byte lies far
 * past the end of the file, as on SMB a lock keeps others from reading what it covers.
 */
static inline struct flock writer_lock(short type)
{
    return (struct flock){.l_type = type, .l_start = 1LL << 48, .l_len = 1};
}

#endif
