/* The plugin as one unit. It is built on first use, and gcc's headers take a second to read. */
#include "plugin/choose.cc"
#include "plugin/exclude.cc"
#include "plugin/hooks.cc"
#include "plugin/plugin.cc"
#include "plugin/tail_calls.cc"
#include "plugin/unwinding.cc"
