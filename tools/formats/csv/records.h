/* A table's records, one at a time, without comments and empty rows. libcsv splits them into cells. */
#pragma once

#include "formats/format.h"
#include <csv.h>
#include <zlib.h>

/* What the user has said after the file's name. A count is -1 if it is left to be found. */
typedef struct dialect {
    int64_t skipped_rows, skipped_columns;
    char decimal_mark; /* or 0 */
} dialect;

/* A record's line, and its first and last columns that are not empty, counted from 0. */
typedef struct extent {
    int64_t line, first, last;
} extent;

typedef struct buffer {
    void *data;
    size_t used, room;
} buffer;

typedef struct records {
    array_file *file;
    dialect dialect;
    gzFile stream;
    struct csv_parser parser;
    char delimiter; /* a space stands for any run of blanks */
    int64_t lines;  /* that have been read */
    buffer line, texts, starts;
    bool is_complete, follows_empty_row;
    bool quotes_first_cell; /* and not the last */
    extent extent;
    extent comment; /* the last one that looks like a row with a label */
} records;

/* Takes the dialect from the file's name, and finds the delimiter. */
bool open_records(records *r, array_file *f);
void close_records(records *r);

bool rewind_records(records *r);

/* False at the end, and after a failure. */
bool next_record(records *r);

/* "" beyond the record's end. */
const char *cell_text(const records *r, int64_t column);
