#include "formats/hdf5/dataset.h"

#include <dla/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

dataset hdf5;

static char cause[256];

/* The innermost error says most, except that a failed system call is buried in a dump of its arguments. */
static herr_t note_error(unsigned depth, const H5E_error2_t *error, void *unused) {
    (void)depth, (void)unused;
    const char *text = error->desc ? error->desc : "", *number = strstr(text, "errno = ");
    if (error->maj_num == H5E_PLUGIN || *cause)
        return 0;
    if (strstr(text, "unable to lock"))
        text = "another program has it open for writing";
    else if (number)
        text = strerror((int)strtol(number + strlen("errno = "), NULL, 10));
    snprintf(cause, sizeof cause, "%s", text);
    return 0;
}

static herr_t note_errors(hid_t stack, void *unused) {
    *cause = '\0';
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_error, unused);
}

void start_hdf5(void) {
    H5Eset_auto2(H5E_DEFAULT, note_errors, NULL);
}

const char *hdf5_cause(void) {
    return cause;
}

hid_t open_hdf5(array_file *f) {
    start_hdf5();
    hid_t file = H5Fopen(f->source, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0)
        fail(f, "it cannot be opened as an HDF5 file: %s", cause);
    return file;
}

hid_t memory_type(dla_type type, const char *real, const char *imaginary) {
    hid_t part = is_single(type) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    if (!is_complex(type))
        return H5Tcopy(part);
    hid_t pair = H5Tcreate(H5T_COMPOUND, (size_t)dla_type_size(type));
    H5Tinsert(pair, real, 0, part);
    H5Tinsert(pair, imaginary, H5Tget_size(part), part);
    return pair;
}

bool move_tile(const array *a, tile t, bool writes) {
    if (!a->by_rows)
        t = (tile){t.col, t.row, t.cols, t.rows, t.data};
    hsize_t start[] = {(hsize_t)t.row, (hsize_t)t.col}, count[] = {(hsize_t)t.rows, (hsize_t)t.cols};
    if (a->is_flat) {
        start[0] += start[1];
        count[0] *= count[1];
    }
    hid_t shape = H5Screate_simple(a->is_flat ? 1 : 2, count, NULL);
    bool moved = H5Sselect_hyperslab(hdf5.space, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
                 (writes ? H5Dwrite(hdf5.set, hdf5.type, shape, hdf5.space, H5P_DEFAULT, t.data)
                         : H5Dread(hdf5.set, hdf5.type, shape, hdf5.space, H5P_DEFAULT, t.data)) >= 0;
    H5Sclose(shape);
    return moved;
}

bool close_dataset(dataset *d) {
    hid_t open[] = {d->type, d->space, d->set, d->file};
    bool closed = true;
    for (size_t i = 0; i < sizeof open / sizeof *open; i++)
        closed = (open[i] <= 0 || H5Idec_ref(open[i]) >= 0) && closed;
    *d = (dataset){0};
    return closed;
}

static bool read_tile(array_file *f, tile t) {
    return move_tile(&f->array, t, false) || fail(f, "\"%s\" cannot be read: %s", f->name, cause);
}

static bool write_tile(array_file *f, tile t) {
    return move_tile(&f->array, t, true) || fail_to_write(f, cause);
}

static bool finish(array_file *f, const char *draft) {
    (void)draft;
    return close_dataset(&hdf5) || fail_to_write(f, cause);
}

static void abandon(void) {
    close_dataset(&hdf5);
}

const codec hdf5_codec = {list_hdf5,  check_hdf5_name, open_hdf5_array, read_tile,        create_hdf5_array,
                          write_tile, finish,          abandon,         remove_hdf5_array};

/* At exit, the library would crash on a file that a full disk has kept it from closing. */
__attribute__((constructor)) static void add_format(void) {
    H5dont_atexit();
    formats[FORMAT_HDF5].codec = &hdf5_codec;
}
