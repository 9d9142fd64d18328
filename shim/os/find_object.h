/* glibc has _dl_find_object from 2.35 on. Before that, meson includes this in every file. */
#ifndef SHIM_OS_FIND_OBJECT_H
#define SHIM_OS_FIND_OBJECT_H

#ifndef __ASSEMBLER__

struct dl_find_object {
    void *dlfo_map_start, *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
};

/* 0 if a module holds the address. Takes no lock, so it is safe in a signal handler. */
int _dl_find_object(void *address, struct dl_find_object *object);

#endif

#endif
