/* How a process ended. Live and sealed files store these numbers. */
#ifndef FORMAT_ENDING_H
#define FORMAT_ENDING_H

enum ending_kind {
    ENDING_UNKNOWN,     /* Killed, or ended by a bare system call, and no `treeprof run` saw it. */
    ENDING_EXIT,        /* By `exit`, or a return from main. The code is its status. */
    ENDING_DIRECT_EXIT, /* By `_exit`, or the system call, as Go does. The code is its status. */
    ENDING_SIGNAL,      /* The code is the signal. */
    ENDING_EXEC,
    ENDING_SNAPSHOT, /* A copy that was made while the process ran. */
    ENDING_RUNNING,  /* Never stored: a stored copy of a running process is a snapshot. */
    ENDING_KINDS
};

enum {
    ENDING_NO_CODE = -1
};

#endif
