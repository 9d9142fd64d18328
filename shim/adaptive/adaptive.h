#ifndef SHIM_ADAPTIVE_ADAPTIVE_H
#define SHIM_ADAPTIVE_ADAPTIVE_H
#include "shim/thread.h"
#define adaptive_start() (void)0
#define adaptive_is_on() false
#define adaptive_is_retired(f) false
#define adaptive_is_settled(f) false
#define adaptive_is_due(f) false
#define adaptive_skip_entry(a, b) (void)0
#define adaptive_skip_exit(a, b, c) (void)(b), (void)(c)
#define adaptive_consider(a, b) (void)0
#define adaptive_forget_retired(a) (void)0
#endif
