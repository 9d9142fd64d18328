/*
 * What --with io keeps for each file or socket: amounts of the leaves that used it, whose name is
 * the file's. A figure is added to LIVE_AMOUNT_FILE in a live file, and to AMOUNT_FILE elsewhere.
 */
#ifndef FORMAT_FILES_H
#define FORMAT_FILES_H

enum file_figure {
    FILE_CALLS,
    FILE_WALL_NS,
    FILE_READ_BYTES,
    FILE_WRITE_BYTES,
    FILE_FIGURES
};

#endif
