/* Reads a text file, gzipped or not, line by line. A line ends in LF, CRLF or CR. */
#pragma once

#include "dist/call.h"

enum { MAX_LINE = 4096, CHUNK_BYTES = 1 << 16 };

typedef struct line_reader {
    failure *failure;
    const char *path;
    struct gzFile_s *file;
    int64_t number;  /* of the current line, from 1 */
    bool too_long;   /* `text` holds only the line's start */
    bool unfinished; /* the file ends without ending this line */
    bool after_cr;
    char *next, *end; /* in `chunk` */
    char text[MAX_LINE + 1];
    char chunk[CHUNK_BYTES];
} line_reader;

/* Returns NULL after a failure. The reader lasts as long as the call, and must be closed before it ends. */
line_reader *dlai_lines_open(call *c, const char *path);
void dlai_lines_close(line_reader *r);

/* Moves to the next line. Returns false at the end of the file and after a failure. */
bool dlai_lines_next(line_reader *r);

/* For a message that quotes a file, whose escape sequences would act on the user's terminal. */
void dlai_hide_control_bytes(failure *f);

/* Puts the file and a line's number before the failure's message. Returns false. */
bool dlai_blame_line(failure *f, const char *path, int64_t line);

/* Fails with DLA_ERR_FORMAT at the current line. */
#define MALFORMED(r, ...)                                                                                    \
    ((r)->failure->status == DLA_OK && !dlai_fail((r)->failure, DLA_ERR_FORMAT, __VA_ARGS__) &&              \
     dlai_blame_line((r)->failure, (r)->path, (r)->number))
