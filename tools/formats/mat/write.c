#include "formats/mat/mat.h"

#include "formats/system.h"
#include <ctype.h>
#include <dla/runtime.h>
#include <errno.h>
#include <string.h>
#include <zlib.h>

enum { LONGEST_NAME = 63, VERSION_5_BYTES = INT32_MAX - 1024 };

static char *entries; /* the real parts, and then any imaginary ones */

static size_t array_bytes(const array *a) {
    return (size_t)(a->rows * a->cols * dla_type_size(a->type));
}

bool check_mat_name(array_file *f) {
    bool is_valid = isalpha((unsigned char)*f->name) && strlen(f->name) <= LONGEST_NAME;
    for (const char *letter = f->name; *letter; letter++)
        is_valid = is_valid && (isalnum((unsigned char)*letter) || *letter == '_');
    if (!is_valid)
        return fail(f,
                    "\"%s\" is no name for MATLAB, which takes a letter and then up to %d letters, digits or "
                    "underscores",
                    f->name, LONGEST_NAME - 1);
    mat_t *old = f->has_contents ? open_mat(f, f->path, MAT_ACC_RDONLY) : NULL;
    if (old && Mat_GetVersion(old) == MAT_FT_MAT4)
        fail_to_write(f, "arrays are added only to MATLAB files of version 5 or later");
    else if (old && Mat_GetVersion(old) == MAT_FT_MAT73)
        check_built(f, &formats[FORMAT_HDF5]);
    if (old)
        Mat_Close(old);
    return !*f->fault;
}

bool create_mat_array(array_file *f, const char *draft) {
    (void)draft;
    entries = malloc(array_bytes(&f->array) + 1);
    return entries ||
           fail_to_write(f, "one rank has no memory for the whole matrix, which .h5 and .npy do not need");
}

bool write_mat_tile(array_file *f, tile t) {
    const array *a = &f->array;
    int64_t parts = is_complex(a->type) ? 2 : 1, first = t.row + t.col * a->rows;
    for (int64_t i = 0; i < parts * t.rows * t.cols; i++)
        set_part(a->type, entries, i % parts * a->rows * a->cols + first + i / parts,
                 get_part(a->type, t.data, i));
    return true;
}

void drop_mat_output(void) {
    free(entries);
    entries = NULL;
}

/* Closes the file. */
static bool add_variable(array_file *f, mat_t *file) {
    if (!file)
        return fail_to_write(f, errno ? NULL : mat_cause());
    const array *a = &f->array;
    size_t sizes[] = {(size_t)a->rows, (size_t)a->cols};
    mat_complex_split_t parts = {entries, entries + array_bytes(a) / 2};
    matvar_t *v = Mat_VarCreate(f->name, is_single(a->type) ? MAT_C_SINGLE : MAT_C_DOUBLE,
                                is_single(a->type) ? MAT_T_SINGLE : MAT_T_DOUBLE, 2, sizes,
                                is_complex(a->type) ? (void *)&parts : entries,
                                MAT_F_DONT_COPY_DATA | (is_complex(a->type) ? MAT_F_COMPLEX : 0));
    errno = 0;
    bool added = v && Mat_VarWrite(file, v, MAT_COMPRESSION_NONE) == 0;
    added = Mat_Close(file) == 0 && added;
    Mat_VarFree(v);
    bool is_full = errno == ENOSPC || errno == EFBIG || errno == EDQUOT;
    return (added && !is_full) || fail_to_write(f, is_full ? NULL : mat_cause());
}

static bool add_to_old(array_file *f, mat_t *old, const char *draft) {
    if (Mat_GetVersion(old) == MAT_FT_MAT73)
        return (copy_file(f->path, draft) || fail_to_write(f, NULL)) &&
               formats[FORMAT_HDF5].codec->remove(f, draft) &&
               add_variable(f, open_mat(f, draft, MAT_ACC_RDWR));
    if (array_bytes(&f->array) > VERSION_5_BYTES)
        return fail_to_write(f,
                             "its version holds no array of 2 GiB; name a new file, which gets version 7.3");
    scratch addition = {0};
    bool added = (open_scratch(&addition, draft) || fail_to_write(f, NULL)) &&
                 add_variable(f, Mat_CreateVer(addition.path, NULL, MAT_FT_MAT5)) &&
                 splice_elements(f, old, addition.path, draft);
    close_scratch(&addition);
    return added;
}

static uLong checksum(const matvar_t *v) {
    const mat_complex_split_t *parts = v->data;
    if (v->nbytes == 0 || !parts)
        return 0;
    return v->isComplex ? crc32_z(crc32_z(0, parts->Re, v->nbytes), parts->Im, v->nbytes)
                        : crc32_z(0, v->data, v->nbytes);
}

/* matio overlooks some failures to write. */
static bool reads_back(array_file *f, const char *draft) {
    uLong expected = crc32_z(0, (const Bytef *)entries, array_bytes(&f->array));
    drop_mat_output();
    mat_t *file = open_mat(f, draft, MAT_ACC_RDONLY);
    if (!file)
        return false;
    matvar_t *v = Mat_VarRead(file, f->name);
    bool is_equal = v && v->class_type != MAT_C_SPARSE && checksum(v) == expected;
    Mat_VarFree(v);
    Mat_Close(file);
    return is_equal || fail_to_write(f, "the array does not read back");
}

bool finish_mat(array_file *f, const char *draft) {
    start_mat();
    mat_t *old = f->has_contents ? open_mat(f, f->path, MAT_ACC_RDONLY) : NULL;
    if (old) {
        add_to_old(f, old, draft);
        Mat_Close(old);
    } else if (!f->has_contents)
        add_variable(f, Mat_CreateVer(draft, NULL,
                                      array_bytes(&f->array) > VERSION_5_BYTES ? MAT_FT_MAT73 : MAT_FT_MAT5));
    return !*f->fault && reads_back(f, draft);
}
