#include "symbolizer/debug_file.h"

#include "base/memory.h"
#include "symbolizer/elf_file.h"

#include <dirent.h>
#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#define LONGEST_BUILD_ID 64

/* What proves that a debug file belongs to a module: the build ID, or else the link's checksum. */
struct proof {
    const void *build_id;
    size_t length;
    GElf_Word checksum;
};

static bool is_proven(Elf *elf, const struct proof *proof)
{
    if (proof->length > 0)
        return elf_file_has_build_id(elf, proof->build_id, proof->length);
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == proof->checksum;
}

/* Takes over the path: it is freed, or handed on through `found_path`. */
static Elf *try_path(char *path, const struct proof *proof, char **found_path)
{
    Elf *elf = elf_file_open(path, NULL, NULL);
    /* A link may name the stripped module itself, which has the same build ID. */
    if (elf && !(is_proven(elf, proof) && elf_file_has_debug_data(elf))) {
        elf_end(elf);
        elf = NULL;
    }
    if (elf && found_path)
        *found_path = path;
    else
        free(path);
    return elf;
}

static const char *chosen_folders(void)
{
    const char *folders = secure_getenv("TREEPROF_DEBUG_PATH");
    return folders ? folders : "";
}

static Elf *try_debug_folders(const char *name, const struct proof *proof, char **found_path)
{
    char *folders = format_text("%s:/usr/lib/debug", chosen_folders());
    Elf *elf = NULL;
    for (char *rest = folders, *folder; !elf && (folder = strsep(&rest, ":"));) {
        if (*folder)
            elf = try_path(format_text("%s/%s", folder, name), proof, found_path);
    }
    free(folders);
    return elf;
}

/* DEBUGINFOD_URLS alone is no request: distributions set it for every login. */
static Elf *try_debuginfod(const struct proof *proof)
{
    const char *wanted = secure_getenv("TREEPROF_DEBUGINFOD");
    if (!wanted || strcmp(wanted, "1") != 0)
        return NULL;
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return NULL;
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const void *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    void *client = begin && find && end ? begin() : NULL;
    Elf *elf = NULL;
    if (client) {
        char *path;
        int fd = find(client, proof->build_id, (int)proof->length, &path);
        if (fd >= 0) {
            close(fd);
            elf = try_path(path, proof, NULL);
        }
        end(client);
    }
    dlclose(library);
    return elf;
}

Elf *debug_file_by_build_id(const uint8_t *build_id, size_t length)
{
    if (length < 2 || length > LONGEST_BUILD_ID)
        return NULL;
    char digits[2 * LONGEST_BUILD_ID + 1];
    for (size_t i = 0; i < length; i++)
        snprintf(digits + 2 * i, 3, "%02x", build_id[i]);
    char *name = format_text(".build-id/%.2s/%s.debug", digits, digits + 2);
    struct proof proof = {build_id, length, 0};
    Elf *elf = try_debug_folders(name, &proof, NULL);
    free(name);
    return elf ? elf : try_debuginfod(&proof);
}

static Elf *search_folder(const char *folder, const uint8_t *build_id, size_t length)
{
    DIR *entries = opendir(folder);
    Elf *elf = NULL;
    for (struct dirent *entry; entries && !elf && (entry = readdir(entries));) {
        char *path = format_text("%s/%s", folder, entry->d_name);
        elf = elf_file_open(path, NULL, NULL);
        free(path);
        if (elf && !elf_file_has_build_id(elf, build_id, length)) {
            elf_end(elf);
            elf = NULL;
        }
    }
    if (entries)
        closedir(entries);
    return elf;
}

Elf *debug_file_copy_of(const uint8_t *build_id, size_t length)
{
    char *folders = copy_text(chosen_folders());
    Elf *elf = NULL;
    for (char *rest = folders, *folder; !elf && (folder = strsep(&rest, ":"));)
        elf = search_folder(folder, build_id, length);
    free(folders);
    return elf;
}

Elf *debug_file_by_link(Elf *module, const char *module_path, char **path)
{
    struct proof proof = {0};
    const char *name = dwelf_elf_gnu_debuglink(module, &proof.checksum);
    char *folder = name ? realpath(module_path, NULL) : NULL;
    if (!folder)
        return NULL;
    *strrchr(folder, '/') = '\0';
    ssize_t length = dwelf_elf_gnu_build_id(module, &proof.build_id);
    proof.length = length > 0 ? (size_t)length : 0;

    char *beside = format_text("%s/%s", folder, name);
    Elf *elf = try_path(copy_text(beside), &proof, path);
    if (!elf)
        elf = try_path(format_text("%s/.debug/%s", folder, name), &proof, path);
    if (!elf)
        elf = try_debug_folders(beside, &proof, path);
    if (!elf)
        elf = try_debug_folders(name, &proof, path);
    free(beside);
    free(folder);
    return elf;
}
