/*
 * Wrapped calls, such as `write` under --with io, in the live file. Each is a LIVE_NODE_SPAN node
 * whose site has these flags, and whose `file` names the library that defines the function.
 */
#ifndef FORMAT_WRAPPED_H
#define FORMAT_WRAPPED_H

/* Above the flags of enum treeprof_site_flag. */
enum live_site_flag {
    LIVE_SITE_WRAPPED = 1 << 16,
    /* The node's tag is the call's return address, and the site's module is the one that has it. */
    LIVE_SITE_BY_CALLER = 1 << 17,
    /* The site's `metric` gets each call's whole length, and not only its wait. */
    LIVE_SITE_WHOLE_TIME = 1 << 18,
    LIVE_SITE_REGION = 1 << 19 /* In place of all these: see format/openmp.h. */
};

#endif
