/* The open HDF5 file and dataset, which reading and writing share. */
#pragma once

#include "formats/names.h"
#include <hdf5.h>

typedef struct dataset {
    hid_t file, set, space;
    hid_t type; /* of the entries in memory */
} dataset;

extern dataset hdf5;
extern const codec hdf5_codec;

/* Keeps the library from printing. */
void start_hdf5(void);

/* Why the library's last call failed. */
const char *hdf5_cause(void);

/* Read-only. Negative after a failure. */
hid_t open_hdf5(array_file *f);

/* A complex type is a compound of two parts with these names. */
hid_t memory_type(dla_type type, const char *real, const char *imaginary);

bool move_tile(const array *a, tile t, bool writes);

/* Returns whether all that was written is in the file. */
bool close_dataset(dataset *d);

bool list_hdf5(array_file *f);
bool open_hdf5_array(array_file *f);
bool check_hdf5_name(array_file *f);
bool create_hdf5_array(array_file *f, const char *draft);
bool remove_hdf5_array(array_file *f, const char *archive);
