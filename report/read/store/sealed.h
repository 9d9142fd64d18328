/* The model to and from the sealed form. */
#ifndef REPORT_READ_STORE_SEALED_H
#define REPORT_READ_STORE_SEALED_H

#include "report/model/model.h"
#include "report/read/store/source.h"

#include <stdio.h>

/* Equal profiles give equal bytes, however their texts are numbered. The stream need not seek. */
void sealed_write(const struct profile *profile, FILE *out);

/* Appends the file's processes, or none. The error gives the cause without the file's name. */
bool sealed_read(struct profile *profile, const struct source *source,
                 const struct file_header *header, struct error *error);

static inline bool datum_is_text(uint32_t type)
{
    return type == DATUM_STRING || type == DATUM_BYTES;
}

#endif
