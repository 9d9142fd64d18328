// Threads that are nearly always inside the loader, the allocator or the unwinder.
#include "scenarios.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdexcept>

static const char *plugin;

static NOINLINE void loading()
{
    void *handle = dlopen(plugin, RTLD_NOW);
    REQUIRE(handle);
    reinterpret_cast<void (*)(long)>(dlsym(handle, "bare"))(10000);
    REQUIRE(dlclose(handle) == 0);
}

static NOINLINE void allocating()
{
    void *volatile block = malloc(5000);
    free(block);
}

static NOINLINE void tracing()
{
    void *frames[16];
    REQUIRE(backtrace(frames, 16) >= 3);
}

static NOINLINE void throwing()
{
    try {
        throw std::runtime_error("thrown");
    } catch (const std::runtime_error &error) {
        REQUIRE(error.what()[0] == 't');
    }
}

static NOINLINE void *repeat(void *action)
{
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 250000000)
        for (int i = 0; i < 100; i++)
            reinterpret_cast<void (*)()>(action)();
    return nullptr;
}

static UNTRACED void require_from(const char *symbol, const char *library)
{
    Dl_info found;
    REQUIRE(dladdr(dlsym(RTLD_DEFAULT, symbol), &found) && strstr(found.dli_fname, library));
}

int main(int, char **argv)
{
    plugin = argv[1];
    require_from("_Unwind_RaiseException", "libgcc_s");
    require_from("_Unwind_ForcedUnwind", "libgcc_s");
    require_from("backtrace", "libc.so");
    void (*actions[])() = {loading, allocating, tracing, throwing};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(repeat, reinterpret_cast<void *>(actions[i]));
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}
