/* The formats that the command adds to the library's. Rank 0 alone touches their files, one at a time, so all
 * of this is local. Each has a folder, whose codec registers itself if it is built. */
#pragma once

#include <dla/types.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct array {
    dla_type type;
    int64_t rows, cols;
    bool by_rows;                   /* the order of the tiles, and within them */
    bool is_flat;                   /* it has one dimension */
    bool may_be_flat;               /* the format cannot tell a single row from one dimension */
    int64_t chunk_rows, chunk_cols; /* that the file stores together, or 0 */
} array;

typedef struct tile {
    int64_t row, col, rows, cols;
    void *data;
} tile;

typedef struct array_file {
    char path[PATH_MAX];
    char name[PATH_MAX]; /* what follows the colon, or "" */
    const char *source;  /* the path to open, which is a copy's for a pipe */
    bool is_matlab;      /* HDF5 as MATLAB 7.3 uses it */
    bool has_contents;   /* before a write */
    char *arrays;        /* the first names that can be read, for a message */
    int64_t array_count;
    int other_names;
    array array;
    char fault[1024], warning[1024];
} array_file;

/* Each returns false after fail(). Tiles come in the file's order. */
typedef struct codec {
    bool (*list)(array_file *f);       /* calls note_name(); NULL unless the files are archives */
    bool (*check_name)(array_file *f); /* that an array can be written under it */
    bool (*open)(array_file *f);       /* describes the array or, without `read`, makes a .npy the source */
    bool (*read)(array_file *f, tile t);
    bool (*create)(array_file *f, const char *draft); /* an empty file, which gets the other arrays too */
    bool (*write)(array_file *f, tile t);
    bool (*finish)(array_file *f, const char *draft);
    void (*close)(void);                                /* after open or create, whatever became of them */
    bool (*remove)(array_file *f, const char *archive); /* takes the name out, in place; HDF5 alone */
} codec;

typedef enum format_kind {
    FORMAT_MARKET,
    FORMAT_NPY,
    FORMAT_CSV,
    FORMAT_NPZ,
    FORMAT_MAT,
    FORMAT_HDF5,
    FORMATS
} format_kind;

typedef struct file_format {
    const char *title;
    const char *extensions[5];
    const char *option, *library; /* that it is built with; NULL for the library's own */
    bool may_be_gzipped, is_archive, has_flat, has_order;
    const codec *codec;
} file_format;

extern file_format formats[FORMATS];

/* Its title and extensions, and those of all, for messages. */
const char *describe_format(const file_format *kind);
const char *known_formats(void);

/* The format that a path's extension stands for, or NULL. */
const file_format *format_by_name(const char *path);

/* Splits "data.h5:/x" after an archive's extension, by its spelling alone, and returns format_by_name(). */
const file_format *split_output(const char *spelling, array_file *f);

/* Splits it after any file that exists. */
void split_input(const char *spelling, array_file *f);

/* Fails unless the format is built. */
bool check_built(array_file *f, const file_format *kind);

/* Keeps the first fault, after the file's path. Returns false. */
bool fail(array_file *f, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

/* Without a `cause`, it is in errno. */
bool fail_to_read(array_file *f);
bool fail_for_scratch(array_file *f);
bool fail_to_write(array_file *f, const char *cause);

/* Adds a line to the warning. Returns true. */
bool doubt(array_file *f, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

static inline bool is_single(dla_type type) {
    return type == DLA_F32 || type == DLA_C64;
}

static inline bool is_complex(dla_type type) {
    return type == DLA_C64 || type == DLA_C128;
}

static inline dla_type type_of(bool single, bool complex_entries) {
    return complex_entries ? (single ? DLA_C64 : DLA_C128) : (single ? DLA_F32 : DLA_F64);
}

/* An array of any type as one of real numbers, two for a complex entry. */
static inline double get_part(dla_type type, const void *data, int64_t index) {
    return is_single(type) ? ((const float *)data)[index] : ((const double *)data)[index];
}

static inline void set_part(dla_type type, void *data, int64_t index, double value) {
    if (is_single(type))
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
}

/* An extended regular expression, in either case. */
bool matches(const char *pattern, const char *text);
