/* Layouts, options and reports. Values pass as doubles, which hold every count exactly up to 2^53. */
#include "own.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t module_size(const field *f) {
    return f->kind == FIELD_LONG ? sizeof(int64_t) : sizeof(int);
}

static double get(const field *f, const void *place, size_t size) {
    if (f->kind == FIELD_DOUBLE)
        return *(const double *)place;
    return size == sizeof(int) ? *(const int *)place : (double)*(const int64_t *)place;
}

static void set(const field *f, void *place, size_t size, double value) {
    if (f->kind == FIELD_DOUBLE)
        *(double *)place = value;
    else if (size == sizeof(int))
        *(int *)place = (int)value;
    else
        *(int64_t *)place = (int64_t)value;
}

static handle_kind holder_of(int parent) {
    const field *f = dlaf_fields;
    while (f->parent != parent)
        f++;
    return f->holder;
}

/* The next field from `start` on that has the name, or -1. Several structs can share one name. */
static int next_field(handle_kind holder, const char *name, int start) {
    for (int i = start; i < dlaf_field_count; i++)
        if (dlaf_fields[i].holder == holder && strcasecmp(dlaf_fields[i].name, name) == 0)
            return i;
    return -1;
}

/* A report's handles are results. */
static void load_handle(twin *t, const field *f, int handle, void *place) {
    void *object = f->holder == HANDLE_REPORT ? NULL : dlaf_object(t, f->name, f->named, &handle, true);
    memcpy(place, (const void *)&object, sizeof object);
}

static int adopt_handle(twin *t, const field *f, const void *place) {
    void *object;
    memcpy((void *)&object, place, sizeof object);
    return dlaf_adopt(t, f->named, object);
}

void *dlaf_load_struct(twin *t, const char *name, int parent, void *given, void *c_struct, bool optional) {
    const record_values *values =
        t->caller == FROM_F77 ? dlaf_object(t, name, holder_of(parent), given, optional) : NULL;
    if (t->caller == FROM_F77 ? !values : !given)
        return NULL;
    for (int i = 0; i < dlaf_field_count; i++) {
        const field *f = &dlaf_fields[i];
        if (f->parent != parent || (f->is_later && t->first_fields))
            continue;
        double value = values ? values[i] : get(f, (char *)given + f->module_offset, module_size(f));
        bool is_index = f->kind == FIELD_INDEX && value != 0;
        if (f->kind == FIELD_HANDLE)
            load_handle(t, f, (int)value, (char *)c_struct + f->c_offset);
        else
            set(f, (char *)c_struct + f->c_offset, f->c_size, value - is_index);
    }
    return c_struct;
}

void *dlaf_read_struct(twin *t, const char *name, int parent, void *given, void *c_struct, void *reserved) {
    void *loaded = dlaf_load_struct(t, name, parent, given, c_struct, true);
    if (t->status == DLA_OK)
        return loaded;
    *(char *)reserved = 1; /* which makes the C function refuse on every rank */
    return c_struct;
}

void dlaf_store_struct(twin *t, int parent, void *given, const void *c_struct) {
    if (!c_struct)
        return;
    record_values *values = t->caller == FROM_F77 ? dlaf_handle_find(*(int *)given).object : NULL;
    for (int i = 0; i < dlaf_field_count; i++) {
        const field *f = &dlaf_fields[i];
        if (f->parent != parent || (f->is_later && t->first_fields))
            continue;
        const char *place = (const char *)c_struct + f->c_offset;
        double value = f->kind == FIELD_HANDLE ? adopt_handle(t, f, place)
                                               : get(f, place, f->c_size) + (f->kind == FIELD_INDEX);
        if (values)
            values[next_field(f->holder, f->name, 0)] = value;
        else
            set(f, (char *)given + f->module_offset, module_size(f), value);
    }
}

dla_status dlaf_record_create(twin *t, record_values **made) {
    *made = calloc((size_t)dlaf_field_count, sizeof **made);
    return *made ? DLA_OK : dlaf_fail(t, DLA_ERR_MEMORY, "cannot get the memory");
}

dla_status dlaf_record_destroy(const twin *t, record_values *gone) {
    (void)t;
    free(gone);
    return DLA_OK;
}

dla_status dlaf_layout_create(twin *t, int block_rows, int block_cols, int first_row, int first_col,
                              record_values **layout) {
    const int values[] = {block_rows, block_cols, first_row, first_col};
    if (dlaf_record_create(t, layout) != DLA_OK)
        return t->status;
    for (int i = 0, next = 0; i < dlaf_field_count && next < 4; i++)
        if (dlaf_fields[i].holder == HANDLE_LAYOUT)
            (*layout)[i] = values[next++];
    return DLA_OK;
}

dla_status dlaf_layout_get(twin *t, const dla_layout *layout, int64_t *block_rows, int64_t *block_cols,
                           int *first_row, int *first_col) {
    if (!layout)
        return dlaf_fail(t, DLA_ERR_ARGUMENT, "layout is 0; it must name a layout");
    *block_rows = layout->block_rows;
    *block_cols = layout->block_cols;
    *first_row = layout->first_row;
    *first_col = layout->first_col;
    return DLA_OK;
}

dla_status dlaf_layout_set_memory(twin *t, int layout, int memory) {
    record_values *values = dlaf_object(t, "layout", HANDLE_LAYOUT, &layout, false);
    if (values)
        values[next_field(HANDLE_LAYOUT, "memory", 0)] = memory;
    return t->status;
}

dla_status dlaf_layout_get_memory(twin *t, const dla_layout *layout, int64_t *memory) {
    if (!layout)
        return dlaf_fail(t, DLA_ERR_ARGUMENT, "layout is 0; it must name a layout");
    *memory = layout->memory;
    return DLA_OK;
}

static int first_field(twin *t, handle_kind holder, const char *name) {
    if (t->status != DLA_OK)
        return -1;
    int i = next_field(holder, name, 0);
    if (i < 0)
        dlaf_fail(t, DLA_ERR_ARGUMENT, "there is no field \"%s\"", name);
    return i;
}

dla_status dlaf_options_set_double(twin *t, int options, const char *name, double value) {
    record_values *values = dlaf_object(t, "options", HANDLE_OPTIONS, &options, false);
    for (int i = first_field(t, HANDLE_OPTIONS, name); i >= 0; i = next_field(HANDLE_OPTIONS, name, i + 1)) {
        if (dlaf_fields[i].kind != FIELD_DOUBLE && (value != trunc(value) || fabs(value) > INT_MAX))
            return dlaf_fail(t, DLA_ERR_ARGUMENT, "%s is an INTEGER, and cannot be %g", name, value);
        values[i] = value;
    }
    return t->status;
}

dla_status dlaf_report_get_double(twin *t, int report, const char *name, double *value) {
    const record_values *values = dlaf_object(t, "report", HANDLE_REPORT, &report, false);
    int i = first_field(t, HANDLE_REPORT, name);
    if (i >= 0)
        *value = values[i];
    return t->status;
}

dla_status dlaf_report_get_integer(twin *t, int report, const char *name, int64_t *value) {
    double number = 0;
    if (dlaf_report_get_double(t, report, name, &number) != DLA_OK)
        return t->status;
    if (dlaf_fields[next_field(HANDLE_REPORT, name, 0)].kind == FIELD_DOUBLE)
        return dlaf_fail(t, DLA_ERR_ARGUMENT, "%s is not an INTEGER", name);
    *value = (int64_t)number;
    return DLA_OK;
}
