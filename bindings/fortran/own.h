/* The twins that are more than a conversion of arguments. twins.txt marks them "own:". */
#pragma once

#include "twin.h"

/* twin.c */
const char *dlaf_error_message(const twin *t);
int64_t dlaf_error_row(const twin *t);
int64_t dlaf_error_col(const twin *t);

/* objects.c */
dla_grid *dlaf_world(twin *t);
dla_status dlaf_finalize(const twin *t);
dla_status dlaf_matrix_local(twin *t, const dla_matrix *a, int64_t *address, int64_t *rows, int64_t *cols,
                             int64_t *ld);
dla_status dlaf_typed_local(twin *t, const dla_matrix *a, dla_type type, int64_t *address, int64_t *rows,
                            int64_t *cols, int64_t *ld);

/* callbacks.c */
dla_status dlaf_set_progress(const twin *t, procedure progress, void *context);
dla_status dlaf_clear_progress(const twin *t);

/* records.c */
dla_status dlaf_layout_create(twin *t, int block_rows, int block_cols, int first_row, int first_col,
                              record_values **layout);
dla_status dlaf_layout_get(twin *t, const dla_layout *layout, int64_t *block_rows, int64_t *block_cols,
                           int *first_row, int *first_col);
dla_status dlaf_layout_set_memory(twin *t, int layout, int memory);
dla_status dlaf_layout_get_memory(twin *t, const dla_layout *layout, int64_t *memory);
dla_status dlaf_record_create(twin *t, record_values **made);
dla_status dlaf_record_destroy(const twin *t, record_values *gone);
dla_status dlaf_options_set_double(twin *t, int options, const char *name, double value);
dla_status dlaf_report_get_double(twin *t, int report, const char *name, double *value);
dla_status dlaf_report_get_integer(twin *t, int report, const char *name, int64_t *value);
#define dlaf_options_create dlaf_record_create
#define dlaf_report_create dlaf_record_create
#define dlaf_layout_destroy dlaf_record_destroy
#define dlaf_options_destroy dlaf_record_destroy
#define dlaf_report_destroy dlaf_record_destroy
#define dlaf_options_set_integer dlaf_options_set_double

/* lapack/declarations.c */
dla_status dlaf_distribute(twin *t, dla_grid *grid, dla_type type, int rows, int cols,
                           const dla_layout *layout, const void *passed, int ld, int data_cols);
dla_status dlaf_undistribute(twin *t, const void *passed);
