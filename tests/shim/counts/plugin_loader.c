/* Loads a plugin by a name that depends on the caller, in the way that is named, and runs it. */
#include "testing.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    const char *name = "$ORIGIN/libplugin.so";
    int flags = RTLD_LAZY | (strstr(argv[1], "deepbind") ? RTLD_DEEPBIND : 0);
    void *plugin = strstr(argv[1], "namespace") ? dlmopen(LM_ID_NEWLM, name, flags)
                   : strstr(argv[1], "base")    ? dlmopen(LM_ID_BASE, name, flags)
                                                : dlopen(name, flags);
    REQUIRE(plugin);
    ((void (*)(void))dlsym(plugin, "plugin_run"))();
    return 0;
}
