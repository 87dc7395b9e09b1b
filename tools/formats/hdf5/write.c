#include "formats/hdf5/dataset.h"

#include "formats/system.h"
#include <string.h>

static herr_t refuse_other_file(const char *file, const char *group, const char *other_file,
                                const char *other_name, unsigned *access, hid_t settings, void *is_external) {
    (void)file, (void)group, (void)other_file, (void)other_name, (void)access, (void)settings;
    *(bool *)is_external = true;
    return -1;
}

/* Only a dataset is replaced. Whatever lies above it must be a group of this file, which alone has a draft.
 */
bool check_hdf5_name(array_file *f) {
    char path[PATH_MAX];
    memcpy(path, f->name, sizeof path);
    normalize_name(path);
    if (!*path)
        return fail(f, "\"%s\" is a group; name a dataset in it", f->name);
    memcpy(f->name, path, sizeof path);
    hid_t file = f->has_contents ? open_hdf5(f) : H5I_INVALID_HID;
    if (file < 0)
        return !*f->fault;
    bool is_external = false;
    hid_t access = H5Pcreate(H5P_LINK_ACCESS);
    H5Pset_elink_cb(access, refuse_other_file, &is_external);
    for (size_t end = 0; !*f->fault && (end == 0 || f->name[end]);) {
        end += 1 + strcspn(f->name + end + 1, "/");
        snprintf(path, sizeof path, "%.*s", (int)end, f->name);
        dataset found = {.set = H5Oopen(file, path, access)};
        if (is_external)
            fail(f, "\"%s\" is a link to another file; name that one", path);
        else if (found.set > 0 && H5Iget_type(found.set) != (f->name[end] ? H5I_GROUP : H5I_DATASET))
            fail(f, "\"%s\" exists, and is not a %s", path, f->name[end] ? "group" : "dataset");
        close_dataset(&found);
    }
    H5Pclose(access);
    H5Fclose(file);
    return !*f->fault;
}

static bool open_without_name(const array_file *f, const char *archive) {
    start_hdf5();
    hdf5.file = H5Fopen(archive, H5F_ACC_RDWR, H5P_DEFAULT);
    return hdf5.file > 0 && (H5Lexists(hdf5.file, f->name, H5P_DEFAULT) <= 0 ||
                             H5Ldelete(hdf5.file, f->name, H5P_DEFAULT) >= 0);
}

bool remove_hdf5_array(array_file *f, const char *archive) {
    bool removed = open_without_name(f, archive);
    return (close_dataset(&hdf5) && removed) || fail_to_write(f, hdf5_cause());
}

bool create_hdf5_array(array_file *f, const char *draft) {
    if (f->has_contents && !copy_file(f->path, draft))
        return fail_to_write(f, NULL);
    start_hdf5();
    if (f->has_contents ? !open_without_name(f, draft)
                        : (hdf5.file = H5Fcreate(draft, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) < 0)
        return fail_to_write(f, hdf5_cause());
    array *a = &f->array;
    a->by_rows = true;
    hsize_t sizes[] = {(hsize_t)(a->is_flat ? a->rows * a->cols : a->rows), (hsize_t)a->cols};
    hdf5.space = H5Screate_simple(a->is_flat ? 1 : 2, sizes, NULL);
    hdf5.type = memory_type(a->type, "r", "i");
    hid_t linking = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(linking, true);
    H5Pset_char_encoding(linking, H5T_CSET_UTF8);
    hdf5.set = H5Dcreate2(hdf5.file, f->name, hdf5.type, hdf5.space, linking, H5P_DEFAULT, H5P_DEFAULT);
    H5Pclose(linking);
    return hdf5.set > 0 || fail_to_write(f, hdf5_cause());
}
