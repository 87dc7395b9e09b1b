/* Reads a text file, gzipped or not, line by line. A line ends in LF, CRLF or CR. */
#pragma once

#include "dist/handles/call.h"

enum { MAX_LINE = 4096, CHUNK_BYTES = 1 << 16 };

typedef struct line_reader {
    failure *failure;
    const char *path;
    struct gzFile_s *file;
    int descriptor;  /* that `file` reads */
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

/* Before the first line: whether the file, once unpacked, begins with these bytes. */
bool dlai_lines_begin_with(line_reader *r, const char *bytes);

/* Whether the descriptor is a regular file's, and that is not gzipped. */
bool dlai_lines_are_plain(line_reader *r);

/* Moves all that is unread, unpacked, to a scratch file, which becomes the reader's. */
bool dlai_lines_spool(line_reader *r);

/* How many of the lines ahead pass the test. The reader stays where it is, but loses the current text. */
int64_t dlai_lines_count_ahead(line_reader *r, bool (*counts)(char *text));

/* For a message that quotes a file, whose escape sequences would act on the user's terminal. */
void dlai_hide_control_bytes(failure *f);

/* Puts the file and a line's number before the failure's message. Returns false. */
bool dlai_blame_line(failure *f, const char *path, int64_t line);

/* Fails with DLA_ERR_FORMAT at the current line. */
#define MALFORMED(r, ...)                                                                                    \
    ((r)->failure->status == DLA_OK && !dlai_fail((r)->failure, DLA_ERR_FORMAT, __VA_ARGS__) &&              \
     dlai_blame_line((r)->failure, (r)->path, (r)->number))
