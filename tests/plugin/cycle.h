/* Shared by cycle.c and cycle_other.c. */
#ifndef TESTS_PLUGIN_CYCLE_H
#define TESTS_PLUGIN_CYCLE_H

#ifdef AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/* What `pong` does in the other file before it goes on. */
extern const char *detour;

long ping(long left);
long pong(long left);
long pass_on(long (*callee)(long), long value);

#endif
