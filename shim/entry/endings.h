/* Wrappers of the calls that end a program without `exit`, so that its profile can say how. */
#ifndef SHIM_ENTRY_ENDINGS_H
#define SHIM_ENTRY_ENDINGS_H

void endings_prepare(void);

#endif
