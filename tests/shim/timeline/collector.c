/* An ITT collector that prints the tasks it is given. */
#if __has_include(<ittnotify.h>) /* ittapi is optional. */
#define INTEL_NO_MACRO_BODY
#include <ittnotify.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *__itt_api_version(void)
{
    return "test";
}

__itt_domain *__itt_domain_create(const char *name)
{
    __itt_domain *domain = calloc(1, sizeof *domain);
    domain->flags = 1;
    domain->nameA = strdup(name);
    return domain;
}

__itt_string_handle *__itt_string_handle_create(const char *name)
{
    __itt_string_handle *handle = calloc(1, sizeof *handle);
    handle->strA = strdup(name);
    return handle;
}

void __itt_task_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                      __itt_string_handle *name)
{
    (void)id;
    (void)parent;
    printf("%s:%s( ", domain->nameA, name->strA);
}

void __itt_task_end(const __itt_domain *domain)
{
    (void)domain;
    printf(") ");
}
#endif
