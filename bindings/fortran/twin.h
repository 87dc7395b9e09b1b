/* One call from Fortran, and the conversions of its arguments.
 *
 * A conversion that fails records why, and yields something that the C function refuses. The function is
 * still called, so that the other ranks learn of the failure instead of waiting. */
#pragma once

#include "actual.h"
#include "handles.h"
#include "sizes.h"
#include <dla/dla.h>
#include <stddef.h>

enum { FROM_F77 = -1, MAX_TEMPORARIES = 8, FEW_INDICES = 64 };

typedef void (*procedure)(void);

typedef struct twin {
    const char *name;
    int caller;        /* FROM_F77, or the dla_type of the numbers that the module passes */
    bool first_fields; /* its derived types end before the later fields */
    passing passing;   /* of the arguments that may have a descriptor */
    dla_status status;
    bool abandoned;                 /* the C function must not be called */
    int lender;                     /* the first handle among the arguments */
    const dla_matrix *first, *last; /* operands */
    dla_type type;                  /* the last operand's */
    procedure callback;
    void *context;
    dla_vector *index_vector;
    struct copy *written_copies;
    int temporary_count;
    void *temporaries[MAX_TEMPORARIES];
} twin;

/* twin.c. The first failure counts; dlaf_fail() returns its status. */
__attribute__((format(printf, 3, 4))) dla_status dlaf_fail(twin *t, dla_status status, const char *format,
                                                           ...);
void dlaf_note(twin *t, dla_status from_c);
void *dlaf_temporary(twin *t, int64_t count, size_t size);

/* Whether to call the C function, which then gives all ranks any failure so far. */
bool dlaf_proceed(const twin *t);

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

/* arrays.c. `count` is how many elements the C function touches. The pointers last until dlaf_end(). */
void dlaf_take(const twin *t, actual *x, const void *passed);
bool dlaf_refuse_type(twin *t, const char *name, const actual *x, const char *wanted);
bool dlaf_check_room(twin *t, const char *name, const actual *x, int64_t count);
int64_t dlaf_integer_at(const actual *x, int64_t i);
void dlaf_return_copies(twin *t);

/* The number that was passed, or else the array's own first extent or number of columns. That is 0 if
 * unknown. */
int dlaf_leading_dimension(const twin *t, const int *passed, const void *array);
int dlaf_column_count(const twin *t, const int *passed, const void *array);

/* NULL for the literal 0, with which Fortran 77 leaves an optional result out. */
const void *dlaf_unless_literal(const twin *t, const void *passed);

/* Entries of the matrix's type. */
void *dlaf_array(twin *t, const char *name, const void *passed, int64_t count, bool written);

/* Memory for the type, in which a complex number may stand for two real ones and the reverse. */
void *dlaf_storage(twin *t, const char *name, const void *passed, dla_type type, int64_t count, bool written);

/* Arrays that outlive the call, and so cannot be copied. For a section, *ld becomes its spacing in memory. */
void *dlaf_kept(twin *t, const char *name, const void *passed, dla_type type, shape part, int *ld);
void *dlaf_kept_whole(twin *t, const char *name, const void *passed);
void *dlaf_awaited(twin *t, const char *name, const void *passed, dla_matrix *a, shape part, int *ld);

/* Copies of lists. Indices count from 0 in C, and `few` spares a short list an allocation. */
int *dlaf_ints(twin *t, const char *name, const void *passed, int64_t count, bool written);
int64_t *dlaf_indices(twin *t, const char *name, passing how, const void *passed, int64_t count,
                      int64_t few[FEW_INDICES]);
void dlaf_put_indices(twin *t, const char *name, const void *passed, const int64_t *indices, int64_t count);

/* values.c. Results that are numbers of a matrix's type are stored only after a success. */
typedef struct variable {
    void *address; /* NULL if the result is not wanted */
    dla_type type;
} variable;

/* What the rounding error of a complex result is relative to, besides the result itself. */
typedef enum yardstick { AGAINST_ITSELF, AGAINST_LARGEST, AGAINST_NORM, AGAINST_NORMS } yardstick;

dla_scalar dlaf_element(dla_type type, const void *array, int64_t i);
void dlaf_set_element(dla_type type, void *array, int64_t i, dla_scalar value);
dla_type dlaf_real_type(dla_type type);
dla_scalar dlaf_scalar(twin *t, const char *name, const void *passed);
double dlaf_real(twin *t, const char *name, const void *passed);
int dlaf_index(int index);
char *dlaf_text(twin *t, const char *text, size_t length, bool optional);
variable dlaf_variable(twin *t, const char *name, const void *passed, bool is_real, bool optional);
double *dlaf_reals(twin *t, const char *name, const void *passed, int64_t count);
double *dlaf_room_for_reals(twin *t, const char *name, const void *passed, int64_t count);
dla_scalar *dlaf_room_for_scalars(twin *t, const char *name, const void *passed, int64_t count);
bool dlaf_is_left_out(const twin *t, const void *passed);
void dlaf_put_scalars(twin *t, const void *passed, const dla_scalar *values);
void dlaf_put_integer(twin *t, int *destination, int64_t value, bool optional);
void dlaf_put_scalar(twin *t, variable destination, dla_scalar value, yardstick error);
void dlaf_put_reals(twin *t, const void *passed, const double *values);
void dlaf_put_text(char *destination, size_t length, const char *text);

/* callbacks.c. The context is the twin. */
int dlaf_call_fill(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                   int64_t ld);
int dlaf_call_spectrum(void *context, int64_t count, const double *values, dla_scalar *results);

int dlaf_call_operator(void *context, const dla_matrix *x, dla_matrix *y);

/* records.c. A record is what a layout, options or report handle names: a value for every field. */
typedef double record_values;

typedef struct field {
    const char *name;
    handle_kind holder;
    int parent; /* a STRUCT_ constant */
    enum { FIELD_INT, FIELD_INDEX, FIELD_LONG, FIELD_DOUBLE, FIELD_HANDLE } kind;
    size_t module_offset, c_offset, c_size;
    bool is_later;
    handle_kind named; /* by a FIELD_HANDLE */
} field;

extern const field dlaf_fields[];
extern const int dlaf_field_count;

/* `given` is a handle, or the module's derived type. These two return `c_struct`, or NULL for the default. */
void *dlaf_load_struct(twin *t, const char *name, int parent, void *given, void *c_struct, bool optional);
void *dlaf_read_struct(twin *t, const char *name, int parent, void *given, void *c_struct, void *reserved);
void dlaf_store_struct(twin *t, int parent, void *given, const void *c_struct);
