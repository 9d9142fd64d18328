/*
 * Wrapped calls, such as `write` under --with io, in the live file. Each is a LIVE_NODE_SPAN node
 * whose site has this flag, and whose `file` names the library that defines the function.
 */
#ifndef FORMAT_WRAPPED_H
#define FORMAT_WRAPPED_H

/* Above the flags of enum treeprof_site_flag. */
enum live_site_flag {
    LIVE_SITE_WRAPPED = 1 << 16
};

#endif
