#include "formats/hdf5/dataset.h"

#include <stdio.h>
#include <string.h>

/* h5py stores a Boolean as an enumeration. */
static bool is_real(hid_t stored, bool *single) {
    H5T_class_t class = H5Tget_class(stored);
    *single = class == H5T_FLOAT && H5Tget_size(stored) <= sizeof(float);
    return H5Tget_size(stored) <= sizeof(double) &&
           (class == H5T_FLOAT || class == H5T_INTEGER ||
            (class == H5T_ENUM && H5Tget_member_index(stored, "TRUE") >= 0));
}

/* Negative unless the stored type is a number. */
static hid_t match_type(hid_t stored, dla_type *type) {
    static const char *const parts[][2] = {{"r", "i"}, {"real", "imag"}, {"re", "im"}};
    bool single;
    if (is_real(stored, &single))
        return memory_type(*type = type_of(single, false), NULL, NULL);
    if (H5Tget_class(stored) != H5T_COMPOUND || H5Tget_nmembers(stored) != 2)
        return H5I_INVALID_HID;
    bool all_real = true, all_single = true;
    for (unsigned i = 0; i < 2; i++) {
        hid_t part = H5Tget_member_type(stored, i);
        all_real = is_real(part, &single) && all_real;
        all_single = all_single && single;
        H5Tclose(part);
    }
    for (size_t i = 0; i < sizeof parts / sizeof *parts && all_real; i++)
        if (H5Tget_member_index(stored, parts[i][0]) >= 0 && H5Tget_member_index(stored, parts[i][1]) >= 0)
            return memory_type(*type = type_of(all_single, true), parts[i][0], parts[i][1]);
    return H5I_INVALID_HID;
}

/* Opens the dataset's space and type. Returns why it is no matrix, or NULL. */
static const char *describe(dataset *d, array *a) {
    if (H5Iget_type(d->set) != H5I_DATASET)
        return "is not a dataset";
    hid_t stored = H5Dget_type(d->set);
    d->type = match_type(stored, &a->type);
    H5Tclose(stored);
    d->space = H5Dget_space(d->set);
    int dimensions = H5Sget_simple_extent_ndims(d->space);
    if (d->type < 0)
        return "is not Boolean, integer, or real or complex of up to double precision";
    if (dimensions != 1 && dimensions != 2)
        return "has neither one nor two dimensions";
    hsize_t sizes[] = {1, 1}, chunk[] = {0, 1};
    H5Sget_simple_extent_dims(d->space, sizes, NULL);
    hid_t settings = H5Dget_create_plist(d->set);
    if (H5Pget_layout(settings) == H5D_CHUNKED && H5Pget_nfilters(settings) > 0)
        H5Pget_chunk(settings, dimensions, chunk);
    H5Pclose(settings);
    *a = (array){a->type,
                 (int64_t)sizes[0],
                 (int64_t)sizes[1],
                 .by_rows = true,
                 .is_flat = dimensions == 1,
                 .chunk_rows = (int64_t)chunk[0],
                 .chunk_cols = (int64_t)chunk[1]};
    return NULL;
}

/* MATLAB stores text and objects as integers too. */
static bool has_matlab_numbers(hid_t object) {
    char class[16] = "";
    hid_t attribute = H5Aopen(object, "MATLAB_class", H5P_DEFAULT), stored = H5Aget_type(attribute);
    hid_t space = H5Aget_space(attribute);
    if (H5Tget_class(stored) == H5T_STRING && H5Tis_variable_str(stored) == 0 &&
        H5Tget_size(stored) < sizeof class && H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, stored, class);
    close_dataset(&(dataset){.set = attribute, .space = space, .type = stored});
    return !*class || matches("^(double|single|logical|u?int[0-9]+)$", class);
}

/* Its array then keeps DLA_DEFAULT_TYPE. */
static bool is_left_to_matio(hid_t object) {
    return H5Aexists(object, "MATLAB_sparse") > 0 || H5Aexists(object, "MATLAB_empty") > 0;
}

/* MATLAB's columns are HDF5's rows. */
static const char *describe_for(const array_file *f, dataset *d, array *a) {
    if (!f->is_matlab)
        return describe(d, a);
    if (!has_matlab_numbers(d->set))
        return "is not a numeric or logical array";
    const char *unfit = is_left_to_matio(d->set) ? NULL : describe(d, a);
    if (!a->is_flat)
        *a = (array){a->type,
                     a->cols,
                     a->rows,
                     .may_be_flat = true,
                     .chunk_rows = a->chunk_cols,
                     .chunk_cols = a->chunk_rows};
    return unfit;
}

static herr_t note_link(hid_t file, const char *name, const H5L_info_t *link, void *context) {
    char path[PATH_MAX];
    const array_file *f = context;
    if (f->is_matlab && strpbrk(name, "/#"))
        return 0;
    snprintf(path, sizeof path, "%s%s", f->is_matlab ? "" : "/", name);
    dataset d = {.set = link->type == H5L_TYPE_HARD ? H5Oopen(file, name, H5P_DEFAULT) : H5I_INVALID_HID};
    bool is_array = d.set > 0 && !describe_for(f, &d, &(array){0});
    close_dataset(&d);
    note_name(context, path, is_array);
    return 0;
}

bool list_hdf5(array_file *f) {
    hid_t file = open_hdf5(f);
    if (file < 0)
        return false;
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_link, f) < 0)
        fail(f, "it is damaged: %s", hdf5_cause());
    H5Fclose(file);
    return !*f->fault;
}

bool open_hdf5_array(array_file *f) {
    hdf5.file = open_hdf5(f);
    if (hdf5.file < 0)
        return false;
    hdf5.set = H5Oopen(hdf5.file, f->name, H5P_DEFAULT);
    if (hdf5.set < 0)
        return fail_for_name(f, &hdf5_codec);
    const char *unfit = describe_for(f, &hdf5, &f->array);
    return !unfit || fail(f, "\"%s\" %s", f->name, unfit);
}
