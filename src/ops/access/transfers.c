/* The fronts of put, accumulate and get. */
#include "dist/handles/operands.h"
#include "ops/access/access.h"

#include <inttypes.h>

static bool check_selection(call *c, const char *name, selection s, axis x) {
    if (s.count < 0 || s.count > MAX_DIMENSION)
        return REFUSE(c, "the number of %ss is %" PRId64, name, s.count);
    for (int64_t i = 0; s.list && i < s.count; i++)
        if (s.list[i] < 0 || s.list[i] >= x.length)
            return REFUSE(c, "the listed %s %" PRI_INDEX " is not in a matrix of %" PRId64 " %ss", name,
                          s.list[i], x.length, name);
    return true;
}

static bool check_patch(call *c, access_epoch *e, const patch *p) {
    return check_selection(c, "row", p->rows, e->a.rows) &&
           check_selection(c, "column", p->cols, e->a.cols) &&
           dlai_check_part(c, e->a, p->rows.start, p->cols.start, p->rows.list ? 0 : p->rows.count,
                           p->cols.list ? 0 : p->cols.count) &&
           dlai_check_array(c, p->data, p->rows.count, p->cols.count, p->ld) &&
           (e->mode != DLA_ACCESS_PAIRWISE || dlai_pairwise_check(c, e, p));
}

static bool check_combination(call *c, dla_combination how, dla_type type) {
    if (dlai_check_choice(c, "how", (int)how, DLA_COMBINE_REPLACE, DLA_COMBINE_MIN) &&
        how >= DLA_COMBINE_MAX && type_is_complex(type))
        REFUSE(c, "%s has no maximum or minimum", type_name(type));
    return call_ok(c);
}

/* Returns false if memory runs out. */
static inline bool take_update(access_epoch *e, dla_combination how, const patch *p) {
    if (e->mode != DLA_ACCESS_IMMEDIATE)
        return dlai_backlog_update(&e->backlog, &e->a, how, p);
    dlai_immediate_update(e, how, p);
    return true;
}

static dla_status update_with_checks(const char *name, dla_matrix *a, dla_combination how, const patch *p) {
    call c;
    access_epoch *e = dlai_access_enter(&c, name, a, ANY_MODE);
    if (e && check_combination(&c, how, e->a.type) && check_patch(&c, e, p)) {
        if (!take_update(e, how, p))
            dlai_fail_backlog(&c);
        e->updated = e->updated || (call_ok(&c) && p->rows.count > 0 && p->cols.count > 0);
    }
    return dlai_call_end(&c);
}

static inline bool plainly_fits(const selection *s, int64_t length) {
    bool fits = s->start >= 0 && s->count > 0 && s->count <= length - s->start;
    for (int64_t i = 0; s->list && fits && i < s->count; i++)
        fits = s->list[i] >= 0 && s->list[i] < length;
    return fits;
}

/* Assembly makes millions of small updates, and setting up a call would cost more than each. */
static inline dla_status update(const char *name, dla_matrix *a, dla_combination how, const patch *p) {
    access_epoch *e = matrix_is_valid(a) ? (access_epoch *)a->epoch : NULL;
    bool plain = e && e->mode != DLA_ACCESS_PAIRWISE && (unsigned)how <= DLA_COMBINE_SUM &&
                 plainly_fits(&p->rows, e->a.rows.length) && plainly_fits(&p->cols, e->a.cols.length) &&
                 p->data && p->ld >= p->rows.count && p->ld <= MAX_DIMENSION;
    if (!plain)
        return update_with_checks(name, a, how, p);
    if (take_update(e, how, p)) {
        e->updated = true;
        return DLA_OK;
    }
    call c;
    dlai_call_begin_local(&c, name);
    dlai_fail_backlog(&c);
    return dlai_call_end(&c);
}

static dla_status get(const char *name, dla_matrix *a, const patch *p) {
    call c;
    access_epoch *e = dlai_access_enter(&c, name, a, ANY_MODE);
    if (e && check_patch(&c, e, p)) {
        if (e->mode == DLA_ACCESS_IMMEDIATE)
            dlai_immediate_get(e, p);
        else if (!dlai_backlog_get(&e->backlog, &e->a, p))
            dlai_fail_backlog(&c);
    }
    return dlai_call_end(&c);
}

dla_status dla_put(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols, const void *buffer,
                   int64_t ld) {
    patch p = {{row, rows, NULL}, {col, cols, NULL}, (char *)buffer, ld};
    return update(__func__, a, DLA_COMBINE_REPLACE, &p);
}

dla_status dla_accumulate(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols,
                          const void *buffer, int64_t ld) {
    patch p = {{row, rows, NULL}, {col, cols, NULL}, (char *)buffer, ld};
    return update(__func__, a, DLA_COMBINE_SUM, &p);
}

dla_status dla_combine(dla_matrix *a, dla_combination how, int64_t row, int64_t col, int64_t rows,
                       int64_t cols, const void *buffer, int64_t ld) {
    return update(__func__, a, how, &(patch){{row, rows, NULL}, {col, cols, NULL}, (char *)buffer, ld});
}

dla_status dla_get(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols, void *buffer,
                   int64_t ld) {
    return get(__func__, a, &(patch){{row, rows, NULL}, {col, cols, NULL}, buffer, ld});
}

dla_status dla_put_indexed(dla_matrix *a, const int64_t *row_list, const int64_t *col_list, int64_t rows,
                           int64_t cols, const void *buffer, int64_t ld) {
    patch p = {{0, rows, row_list}, {0, cols, col_list}, (char *)buffer, ld};
    return update(__func__, a, DLA_COMBINE_REPLACE, &p);
}

dla_status dla_accumulate_indexed(dla_matrix *a, const int64_t *row_list, const int64_t *col_list,
                                  int64_t rows, int64_t cols, const void *buffer, int64_t ld) {
    patch p = {{0, rows, row_list}, {0, cols, col_list}, (char *)buffer, ld};
    return update(__func__, a, DLA_COMBINE_SUM, &p);
}

dla_status dla_combine_indexed(dla_matrix *a, dla_combination how, const int64_t *row_list,
                               const int64_t *col_list, int64_t rows, int64_t cols, const void *buffer,
                               int64_t ld) {
    return update(__func__, a, how, &(patch){{0, rows, row_list}, {0, cols, col_list}, (char *)buffer, ld});
}

dla_status dla_get_indexed(dla_matrix *a, const int64_t *row_list, const int64_t *col_list, int64_t rows,
                           int64_t cols, void *buffer, int64_t ld) {
    return get(__func__, a, &(patch){{0, rows, row_list}, {0, cols, col_list}, buffer, ld});
}
