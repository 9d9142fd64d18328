#include "symbolizer/mini_debug_info.h"

#include "symbolizer/elf_file.h"

#include <lzma.h>
#include <stdlib.h>

/* A few kilobytes of xz can stand for gigabytes. */
#define LARGEST_SIZE (256 << 20)

static Elf_Data *compressed_data(Elf *module)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            strcmp(elf_file_section_name(module, &header), ".gnu_debugdata") == 0)
            return elf_rawdata(section, NULL);
    }
    return NULL;
}

Elf *mini_debug_info_open(Elf *module, string_list *owner)
{
    Elf_Data *data = compressed_data(module);
    lzma_ret result = data && data->d_buf ? LZMA_BUF_ERROR : LZMA_DATA_ERROR;
    for (size_t room = 1 << 20; result == LZMA_BUF_ERROR && room <= LARGEST_SIZE; room *= 4) {
        char *image = allocate(room, 1);
        uint64_t memory_limit = LARGEST_SIZE;
        size_t read = 0;
        size_t size = 0;
        result = lzma_stream_buffer_decode(&memory_limit, 0, NULL, data->d_buf, &read, data->d_size,
                                           (uint8_t *)image, &size, room);
        if (result == LZMA_OK) {
            string_list_add(owner, image);
            return elf_memory(image, size);
        }
        free(image);
    }
    return NULL;
}
