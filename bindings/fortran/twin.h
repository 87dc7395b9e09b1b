/* One call from Fortran, and the conversions of its arguments.
 *
 * A conversion that fails records why, and yields something that the C function refuses. The function is
 * still called, so that the other ranks learn of the failure instead of waiting. */
#pragma once

#include "handles.h"
#include <dla/dla.h>
#include <stddef.h>

enum { FROM_F77 = -1, MAX_TEMPORARIES = 4 };

typedef void (*procedure)(void);

typedef struct twin {
    const char *name;
    int caller; /* FROM_F77, or the dla_type of the numbers that the module passes */
    dla_status status;
    bool abandoned;          /* the C function must not be called */
    int lender;              /* the first handle among the arguments */
    const dla_matrix *first; /* the first operand, which sizes results */
    dla_type type;           /* the last operand's */
    procedure callback;
    void *context;
    dla_vector *index_vector;
    int temporary_count;
    void *temporaries[MAX_TEMPORARIES];
} twin;

/* twin.c. The first failure counts; dlaf_fail() returns its status. */
__attribute__((format(printf, 3, 4))) dla_status dlaf_fail(twin *t, dla_status status, const char *format,
                                                           ...);
void dlaf_note(twin *t, dla_status from_c);
void *dlaf_temporary(twin *t, int64_t count, size_t size);

/* Without `info`, a failure stops the program, as one does in a Fortran statement without STAT=. */
void dlaf_end(twin *t, int *info);

/* objects.c */
void *dlaf_object(twin *t, const char *name, handle_kind kind, const int *handle, bool optional);
int dlaf_adopt(twin *t, handle_kind kind, void *object);
int dlaf_borrow(twin *t, handle_kind kind, const void *object, int lender);

/* Sets the handle to 0, and gives the object if it is the program's to destroy. */
void *dlaf_surrender(twin *t, const char *name, handle_kind kind, int *handle);

/* After a success, ends the handle of an object that is gone. */
void dlaf_retire(twin *t, int *handle);

/* A copy that counts from 0. Collective. */
dla_vector *dlaf_index_vector(twin *t, const char *name, const int *handle);

/* values.c. Results that are numbers of a matrix's type are stored only after a success. */
dla_scalar dlaf_element(dla_type type, const void *array, int64_t i);
void dlaf_set_element(dla_type type, void *array, int64_t i, dla_scalar value);
dla_type dlaf_real_type(dla_type type);
dla_scalar dlaf_scalar(const twin *t, const void *value);
double dlaf_real(const twin *t, const void *value);
void *dlaf_array(twin *t, const char *name, void *array);
int dlaf_index(int index);
int64_t *dlaf_indices(twin *t, const int *indices, int64_t count);
char *dlaf_text(twin *t, const char *text, size_t length, bool optional);
double *dlaf_room_for_reals(twin *t, void *destination);
int64_t *dlaf_room_for_indices(twin *t);
void dlaf_put_integer(twin *t, int *destination, int64_t value);
void dlaf_put_scalar(twin *t, void *destination, dla_scalar value);
void dlaf_put_real(twin *t, void *destination, double value);
void dlaf_put_reals(twin *t, void *destination, const double *values);
void dlaf_put_indices(const twin *t, int *destination, const int64_t *indices);
void dlaf_put_text(char *destination, size_t length, const char *text);

/* callbacks.c. The context is the twin. */
int dlaf_call_fill(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                   int64_t ld);
int dlaf_call_spectrum(void *context, int64_t count, const double *values, dla_scalar *results);

/* records.c. A record is what a layout, options or report handle names: a value for every field. */
typedef double record_values;

typedef struct field {
    const char *name;
    handle_kind holder;
    int parent; /* a STRUCT_ constant */
    enum { FIELD_INT, FIELD_INDEX, FIELD_LONG, FIELD_DOUBLE } kind;
    size_t module_offset, c_offset, c_size;
} field;

extern const field dlaf_fields[];
extern const int dlaf_field_count;

/* `given` is a handle, or the module's derived type. These two return `c_struct`, or NULL for the default. */
void *dlaf_load_struct(twin *t, const char *name, int parent, void *given, void *c_struct, bool optional);
void *dlaf_read_struct(twin *t, const char *name, int parent, void *given, void *c_struct, void *reserved);
void dlaf_store_struct(twin *t, int parent, void *given, const void *c_struct);
