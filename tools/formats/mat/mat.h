/* MATLAB's files, through matio, which holds one whole variable in memory. */
#pragma once

#include "formats/names.h"
#include <matio.h>

/* NULL after a failure. */
mat_t *open_mat(array_file *f, const char *path, int mode);

/* Has matio keep its complaints for mat_cause(). */
void start_mat(void);
const char *mat_cause(void);

bool check_mat_name(array_file *f);
bool create_mat_array(array_file *f, const char *draft);
bool write_mat_tile(array_file *f, tile t);
bool finish_mat(array_file *f, const char *draft);
void drop_mat_output(void);

/* Of version 5. matio takes a file that is cut short for one with fewer variables. */
bool check_elements(array_file *f, const char *path);

/* Of the compressed variable f->name in version 5, which matio does not test. */
bool check_checksum(array_file *f, mat_t *names);

/* Writes to `draft` the variables of f->path, of version 5, but with the one of `addition` for its namesake.
 */
bool splice_elements(array_file *f, mat_t *old, const char *addition, const char *draft);
