/* unpacks LIBRARY memfd|deleted|reinstalled|replaced [OTHER]: loads a copy, as JNI loaders do. */
#include "testing.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

static int copy(const char *from, int into)
{
    REQUIRE(sendfile(into, open(from, O_RDONLY), NULL, 1 << 24) > 0);
    return into;
}

static void unpack(const char *from)
{
    close(copy(from, open("unpacked.so", O_WRONLY | O_CREAT | O_EXCL, 0700)));
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    char path[64] = "./unpacked.so";
    if (strcmp(argv[2], "memfd") == 0)
        snprintf(path, sizeof path, "/proc/self/fd/%d", copy(argv[1], memfd_create("plugin", 0)));
    else
        unpack(argv[1]);
    void *library = dlopen(path, RTLD_NOW);
    unlink("unpacked.so");
    if (strcmp(argv[2], "reinstalled") == 0 || strcmp(argv[2], "replaced") == 0)
        unpack(argv[argc > 3 ? 3 : 1]);
    ((void (*)(void))dlsym(library, "run"))();
    return 0;
}
