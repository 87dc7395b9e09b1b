/* Arrays as arguments: their type and size are checked, and a section is copied unless dla keeps it. */
#include "twin.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* A section's first elements, or a list as C's ints, for the length of a call. */
struct copy {
    actual original;
    int64_t count;
    bool as_ints;
    struct copy *next;
    max_align_t data[];
};

/* The module takes no element for the start of an array that has a type there. */
static void take(const twin *t, actual *x, passing how, const void *passed, bool is_typed) {
    dlaf_describe(x, how, passed);
    if (t->caller != FROM_F77 && is_typed && x->category != UNTOLD && x->rank == 0)
        x->adjacent = x->size = 1;
    /* A Cray pointee of assumed size has a last extent of 0, and old programs write 1 for "*". */
    if (t->caller == FROM_F77 && x->rank > 0 && x->extents[x->rank - 1] <= 1 && x->adjacent == x->size)
        x->adjacent = x->size = UNKNOWN_SIZE;
}

void dlaf_take(const twin *t, actual *x, const void *passed) {
    take(t, x, t->passing, passed, t->caller != DLA_DEFAULT_TYPE);
}

int dlaf_leading_dimension(const twin *t, const int *passed, const void *array) {
    if (passed)
        return *passed;
    actual x;
    dlaf_take(t, &x, array);
    int64_t extent = x.rank > 1 ? x.extents[0] : x.size;
    return extent > INT_MAX ? 0 : extent < 1 ? 1 : (int)extent;
}

int dlaf_column_count(const twin *t, const int *passed, const void *array) {
    if (passed)
        return *passed;
    actual x;
    dlaf_take(t, &x, array);
    return x.size == UNKNOWN_SIZE
               ? 0
               : (int)dlaf_at_most(x.size / (x.rank > 0 && x.size ? x.extents[0] : 1), INT_MAX);
}

bool dlaf_refuse_type(twin *t, const char *name, const actual *x, const char *wanted) {
    static const char *const names[] = {
        [AN_INTEGER] = "INTEGER", [A_LOGICAL] = "LOGICAL", [A_REAL] = "REAL", [A_COMPLEX] = "COMPLEX"};
    if (x->category == UNTOLD || x->category == NO_NUMBER)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "the type of %s must be %s", name, wanted);
    else
        dlaf_fail(t, DLA_ERR_ARGUMENT, "the type of %s is %s*%d; it must be %s", name, names[x->category],
                  (int)x->element_bytes, wanted);
    return false;
}

bool dlaf_check_room(twin *t, const char *name, const actual *x, int64_t count) {
    if (count > x->size)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "%s has %" PRId64 " element%s, and the call needs %" PRId64, name,
                  x->size, x->size == 1 ? "" : "s", count);
    return count <= x->size;
}

static bool check_type(twin *t, const char *name, const actual *x, dla_type type, bool as_storage) {
    static const char *const names[] = {
        [DLA_F32] = "REAL*4",      [DLA_F64] = "REAL*8",    [DLA_C64] = "COMPLEX*8",
        [DLA_C128] = "COMPLEX*16", [DLA_I32] = "INTEGER*4", [DLA_I64] = "INTEGER*8"};
    dla_type given = x->category != UNTOLD          ? dlaf_actual_type(x)
                     : t->caller > DLA_DEFAULT_TYPE ? (dla_type)t->caller
                                                    : type;
    return given == type || type == DLA_BYTE ||
           (as_storage && (x->category == NO_NUMBER || dlaf_real_type(given) == dlaf_real_type(type))) ||
           dlaf_refuse_type(t, name, x, names[type]);
}

int64_t dlaf_integer_at(const actual *x, int64_t i) {
    if (x->category == UNTOLD)
        return ((const int *)x->data)[i];
    const void *element = dlaf_locate(x, i);
    return x->element_bytes == 4 ? *(const int32_t *)element : *(const int64_t *)element;
}

static void set_integer(const actual *x, int64_t i, int value) {
    if (x->category == UNTOLD)
        ((int *)x->data)[i] = value;
    else if (x->element_bytes == 4)
        *(int32_t *)dlaf_locate(x, i) = value;
    else
        *(int64_t *)dlaf_locate(x, i) = value;
}

static void move(struct copy *c, bool back) {
    const actual *x = &c->original;
    for (int64_t i = 0; c->as_ints && i < c->count; i++)
        set_integer(x, i, ((const int *)c->data)[i]);
    for (int64_t i = 0; !c->as_ints && i < c->count; i += x->adjacent) {
        char *theirs = dlaf_locate(x, i), *ours = (char *)c->data + i * x->element_bytes;
        int64_t run = c->count - i < x->adjacent ? c->count - i : x->adjacent;
        memcpy(back ? theirs : ours, back ? ours : theirs, (size_t)(run * x->element_bytes));
    }
}

static struct copy *new_copy(twin *t, const actual *x, int64_t count, bool as_ints, bool written) {
    int64_t bytes = count * (as_ints ? (int64_t)sizeof(int) : x->element_bytes);
    struct copy *c = dlaf_temporary(t, (int64_t)sizeof *c + bytes, 1);
    if (!c)
        return NULL;
    *c = (struct copy){*x, count, as_ints, t->written_copies};
    if (written)
        t->written_copies = c;
    return c;
}

void dlaf_return_copies(twin *t) {
    for (struct copy *c = t->written_copies; c; c = c->next)
        move(c, true);
}

static void *contiguous(twin *t, const actual *x, int64_t count, bool written) {
    if (count <= x->adjacent)
        return x->data;
    struct copy *c = new_copy(t, x, count, false, written);
    if (c)
        move(c, false);
    return c ? c->data : NULL;
}

/* Without entries or a type there is nothing to check: the C function ignores the array, or refuses. */
static void *typed(twin *t, const char *name, const void *passed, dla_type type, int64_t count,
                   bool as_storage, bool written) {
    actual x;
    dlaf_take(t, &x,
              written && count > 0 && t->passing != BY_ADDRESS ? dlaf_unless_literal(t, passed) : passed);
    if (count <= 0 || dla_type_size(type) == 0)
        return x.data;
    if (!check_type(t, name, &x, type, as_storage))
        return NULL;
    if (x.element_bytes > 0 && x.element_bytes != dla_type_size(type) && count < INT64_MAX / 32)
        count = (count * dla_type_size(type) + x.element_bytes - 1) / x.element_bytes;
    return dlaf_check_room(t, name, &x, count) ? contiguous(t, &x, count, written) : NULL;
}

void *dlaf_array(twin *t, const char *name, const void *passed, int64_t count, bool written) {
    return typed(t, name, passed, t->type, count, false, written);
}

void *dlaf_storage(twin *t, const char *name, const void *passed, dla_type type, int64_t count,
                   bool written) {
    return typed(t, name, passed, type, count, true, written);
}

const void *dlaf_unless_literal(const twin *t, const void *passed) {
    actual x;
    dlaf_describe(&x, t->passing, passed);
    bool could_be_zero = x.rank == 0 && (x.category == UNTOLD || (x.data && *x.data == 0));
    return could_be_zero && dlaf_is_constant(x.data) ? NULL : passed;
}

static bool check_matrix(twin *t, const char *name, const actual *x, dla_type type, int64_t count) {
    return check_type(t, name, x, type, false) && dlaf_check_room(t, name, x, count);
}

/* Whether the columns are contiguous and evenly spaced in memory, where *ld then separates them. */
static bool find_columns(const actual *x, shape part, int *ld) {
    if (dlaf_span(part.rows, part.cols, *ld) <= x->adjacent)
        return true;
    int64_t stride = dlaf_run_stride(x);
    if (part.rows > x->adjacent || *ld % x->adjacent != 0 || stride % x->element_bytes != 0)
        return false;
    int64_t spacing = stride / x->element_bytes * (*ld / x->adjacent);
    if (spacing < part.rows || spacing > INT_MAX)
        return false;
    *ld = (int)spacing;
    return true;
}

static void *refuse_section(twin *t, const char *name, const char *what_must_be) {
    dlaf_fail(t, DLA_ERR_ARGUMENT, "dla keeps %s after the call, so %s", name, what_must_be);
    return NULL;
}

static const char even_columns[] = "its columns must be contiguous and evenly spaced";

void *dlaf_kept(twin *t, const char *name, const void *passed, dla_type type, shape part, int *ld) {
    actual x;
    dlaf_take(t, &x, passed);
    int64_t count = dlaf_span(part.rows, part.cols, *ld);
    if (count == 0 || type < DLA_F32 || type > DLA_C128)
        return x.data;
    if (!check_matrix(t, name, &x, type, count))
        return NULL;
    return find_columns(&x, part, ld) ? x.data : refuse_section(t, name, even_columns);
}

void *dlaf_kept_whole(twin *t, const char *name, const void *passed) {
    actual x;
    dlaf_take(t, &x, passed);
    return x.adjacent == x.size ? x.data : refuse_section(t, name, "it must be contiguous");
}

void *dlaf_awaited(twin *t, const char *name, const void *passed, dla_matrix *a, shape part, int *ld) {
    actual x;
    dlaf_take(t, &x, passed);
    int64_t count = dlaf_span(part.rows, part.cols, *ld);
    if (count == 0 || t->status != DLA_OK)
        return x.data;
    if (!check_matrix(t, name, &x, t->type, count))
        return NULL;
    if (find_columns(&x, part, ld))
        return x.data;
    /* Only an immediate epoch can be flushed, and there the entries arrive within the call. */
    return dla_access_flush(a) == DLA_OK ? contiguous(t, &x, count, true)
                                         : refuse_section(t, name, even_columns);
}

static bool take_list(twin *t, const char *name, actual *x, passing how, const void *passed, int64_t count) {
    take(t, x, how, passed, true);
    bool holds_indices = x->category == AN_INTEGER && (x->element_bytes == 4 || x->element_bytes == 8);
    return count <= 0 ||
           (dlaf_check_room(t, name, x, count) && (holds_indices || x->category == UNTOLD ||
                                                   dlaf_refuse_type(t, name, x, "INTEGER*4 or INTEGER*8")));
}

int *dlaf_ints(twin *t, const char *name, const void *passed, int64_t count, bool written) {
    actual x;
    count = count > 0 ? count : 0;
    struct copy *c = passed && take_list(t, name, &x, t->passing, passed, count)
                         ? new_copy(t, &x, count, true, written)
                         : NULL;
    if (!c)
        return NULL;
    int *ints = (int *)c->data;
    for (int64_t i = 0; i < count; i++) {
        int64_t value = dlaf_integer_at(&x, i);
        ints[i] = written ? (int)value : value < INT_MIN ? INT_MIN : value > INT_MAX ? INT_MAX : (int)value;
    }
    return ints;
}

int64_t *dlaf_indices(twin *t, const char *name, passing how, const void *passed, int64_t count,
                      int64_t few[FEW_INDICES]) {
    actual x;
    if (!take_list(t, name, &x, how, passed, count))
        return NULL;
    int64_t *from_zero = count <= FEW_INDICES ? few : dlaf_temporary(t, count, sizeof *from_zero);
    for (int64_t i = 0; from_zero && i < count; i++) {
        int64_t index = dlaf_integer_at(&x, i);
        from_zero[i] = index - (index > INT64_MIN);
    }
    return from_zero;
}

/* The negative pivots of LDL's 2 x 2 blocks are LAPACK's already. */
void dlaf_put_indices(twin *t, const char *name, const void *passed, const int64_t *indices, int64_t count) {
    actual x;
    if (t->status == DLA_OK && take_list(t, name, &x, t->passing, dlaf_unless_literal(t, passed), count))
        for (int64_t i = 0; i < count; i++)
            set_integer(&x, i, (int)(indices[i] + (indices[i] >= 0)));
}
