#include "internal/itt_bridge.h"

#include <ittnotify.h>
#include <sys/prctl.h>

static __itt_domain *domain;

static bool connect_collector(void)
{
    /* Only a call like this loads the collector, and a load that fails frees earlier domains. */
    char thread_name[17] = "";
    prctl(PR_GET_NAME, thread_name);
    __itt_thread_set_name(thread_name);
    if (!__itt_task_begin_ptr)
        return false;
    domain = __itt_domain_create("treeprof");
    return domain != NULL;
}

static void *create_name(const char *text)
{
    return __itt_string_handle_create(text);
}

static void begin_task(void *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, name);
}

static void end_task(void)
{
    __itt_task_end(domain);
}

__attribute__((visibility("default"))) const struct itt_bridge treeprof_itt_bridge = {
    connect_collector, create_name, begin_task, end_task};
