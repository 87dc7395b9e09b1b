/* Householder reduction to Hessenberg form, by panels as in Quintana-Ortí and van de Geijn (ACM TOMS 32(2),
 * 2006). With Q = I - V T V^H from a panel's columns so far, and Y = A V T, the next column is that of
 *
 *     Q^H (A - Y V^H).
 *
 * The panel's process column finds it, and broadcasts it along the rows. One exchange in each process column
 * then gives all the reflector, by which they multiply A for Y. */
#include "dist/move/messages.h"
#include "ops/qr/panel.h"
#include "ops/schur/form.h"

typedef struct hessenberg {
    call *c;
    view a;
    span rows;
    block tau;
    block v, v_by_col, y, t, message, products; /* room */
} hessenberg;

/* The reflectors act on the rows and columns after the panel's first, as far as those are reduced. */
typedef struct panel {
    span cols, rest;
    view a; /* those rows and columns */
    int owner;
    block v, v_by_col, y, t;
} panel;

static panel panel_at(const hessenberg *h, span cols) {
    panel p = {cols, {cols.start + 1, h->rows.end}, .owner = axis_owner(h->a.cols, cols.start)};
    int64_t width = span_length(cols);
    p.a = view_spans(h->a, p.rest, p.rest);
    p.v = block_reshape(h->v, axis_count(p.a.rows), width);
    p.v_by_col = block_reshape(h->v_by_col, axis_count(p.a.cols), width);
    p.y = block_reshape(h->y, p.v.rows, width);
    p.t = block_reshape(h->t, width, width);
    return p;
}

static block column_of_panel(const hessenberg *h, const panel *p, int64_t i) {
    return view_local(view_spans(h->a, p->rest, (span){p->cols.start + i, p->cols.start + i + 1}));
}

/* The process rows' parts of a short sum stand side by side, so that one exchange can merge them. */
static void add_parts(block parts, dla_scalar factor, dla_scalar beta, block sum) {
    for (int64_t k = 0; k < parts.cols; k++)
        dlai_block_add(factor, column_at(parts, k), k ? 1 : beta, sum);
}

/* Brings column i up to date. Row i - 1 of V is the one that belongs to it. */
static void update_column(const hessenberg *h, const panel *p, int64_t i) {
    block column = column_of_panel(h, p, i), v = block_cols(p->v, 0, i), room = h->message;
    block w = block_take(&room, i, 1), parts = block_take(&room, i, h->a.rows.procs);
    block_copy(block_adjoint(block_part(p->v_by_col, i - 1, 0, 1, i)), w);
    dlai_block_gemm(-1, block_cols(p->y, 0, i), w, 1, column);
    dlai_block_fill(parts, 0);
    dlai_block_gemm(1, block_adjoint(v), column, 0, column_at(parts, h->a.rows.me));
    merge_across(row_peers(h->a), parts);
    add_parts(parts, 1, 0, w);
    dlai_block_trmm(LOWER, 1, block_adjoint(block_part(p->t, 0, 0, i, i)), w);
    dlai_block_gemm(-1, v, w, 1, column);
}

/* What one exchange over a process column tells of a column x, whose tail lies below its entry alpha in row
 * i. */
typedef struct summary {
    block by_col;   /* the tail's entries that match this process's columns */
    block norms;    /* the tail's, by process row, and then alpha */
    block products; /* V^H times the tail, by process row, and then V^H e_i */
} summary;

/* x becomes its tail. */
static summary summarize(const hessenberg *h, const panel *p, int64_t i, block x) {
    view a = p->a;
    block whole = block_rows(h->message, 0, axis_count(a.cols) + (a.rows.procs + 1) * (i + 1)), room = whole;
    summary s = {.by_col = block_take(&room, axis_count(a.cols), 1)};
    s.norms = block_take(&room, a.rows.procs + 1, 1);
    s.products = block_take(&room, i, a.rows.procs + 1);
    dlai_block_fill(whole, 0);
    if (axis_owns(a.rows, i)) {
        dlai_block_set(s.norms, a.rows.procs, 0, dlai_block_get(x, axis_local(a.rows, i), 0));
        block_copy(block_adjoint(block_part(p->v, axis_local(a.rows, i), 0, 1, i)),
                   column_at(s.products, a.rows.procs));
    }
    dlai_block_fill(block_rows(x, 0, axis_local(a.rows, i + 1)), 0);
    dlai_block_set(s.norms, a.rows.me, 0, dlai_block_nrm2(x));
    if (p->owner == h->a.cols.me)
        dlai_block_gemm(1, block_adjoint(block_cols(p->v, 0, i)), x, 0, column_at(s.products, a.rows.me));
    for (span run = axis_next_run(a.rows, i); run.start < run.end; run = axis_next_run(a.rows, run.end)) {
        for (span k = axis_next_run(a.cols, run.start); k.start < run.end; k = axis_next_run(a.cols, k.end)) {
            int64_t row = axis_local(a.rows, k.start), count = min64(k.end, run.end) - k.start;
            block_copy(block_part(x, row, 0, count, 1),
                       block_part(s.by_col, axis_local(a.cols, k.start), 0, count, 1));
        }
    }
    merge_across(row_peers(a), whole);
    return s;
}

/* As by larfg: v is e_i plus `factor` times the tail. */
typedef struct reflection {
    dla_scalar beta, tau, factor;
} reflection;

static reflection reflection_for(block norms) {
    dla_scalar alpha = dlai_block_get(norms, norms.rows - 1, 0);
    double norm = dlai_block_nrm2(block_rows(norms, 0, norms.rows - 1));
    double beta = -copysign(hypot(norm, cabs(alpha)), creal(alpha));
    if ((norm == 0 && cimag(alpha) == 0) ||
        fabs(beta) < type_smallest(norms.type) / unit_roundoff(norms.type))
        return (reflection){.beta = alpha};
    return (reflection){beta, (beta - alpha) / beta, 1 / (alpha - beta)};
}

static void make_vector(axis rows, int64_t i, dla_scalar factor, block tail, block v) {
    dlai_block_add(factor, tail, 0, v);
    if (axis_owns(rows, i))
        dlai_block_set(v, axis_local(rows, i), 0, 1);
}

/* y = A v, in strips whose order alternates, so that a pass begins with what is still in the cache. */
static void multiply(block a, block v, block y, bool backwards) {
    enum { STRIP = 64 };
    dlai_block_fill(y, 0);
    for (int64_t k = 0, strips = ceil_div(a.cols, STRIP); k < strips; k++) {
        int64_t start = STRIP * (backwards ? strips - 1 - k : k), end = min64(a.cols, start + STRIP);
        dlai_block_gemm(1, block_cols(a, start, end), block_rows(v, start, end), 1, y);
    }
}

/* With w = V^H v: Y gains tau (A v - Y w), and T gains -tau T w above tau. */
static void add_column(const hessenberg *h, const panel *p, int64_t i) {
    bool owns = p->owner == h->a.cols.me;
    block v = column_at(p->v, i), by_col = column_at(p->v_by_col, i), y = column_at(p->y, i);
    block column = column_of_panel(h, p, i), w = block_part(p->t, 0, i, i, 1);
    if (owns && i > 0)
        update_column(h, p, i);
    if (owns)
        block_copy(column, v);
    replicate(col_peers(h->a), p->owner, v);
    summary s = summarize(h, p, i, v);
    reflection r = reflection_for(s.norms);
    make_vector(p->a.rows, i, r.factor, v, v);
    make_vector(p->a.cols, i, r.factor, s.by_col, by_col);
    multiply(view_local(view_cols(p->a, i, p->a.cols.length)),
             block_rows(by_col, axis_local(p->a.cols, i), by_col.rows), y, i % 2);
    sum_to(col_peers(h->a), p->owner, y);
    if (!owns)
        return;
    int64_t first = axis_local(p->a.rows, i);
    block_copy(block_rows(v, first, v.rows), block_rows(column, first, v.rows));
    if (axis_owns(p->a.rows, i))
        dlai_block_set(column, first, 0, r.beta);
    block_copy(column_at(s.products, p->a.rows.procs), w);
    add_parts(block_cols(s.products, 0, p->a.rows.procs), r.factor, 1, w);
    dlai_block_gemm(-r.tau, block_cols(p->y, 0, i), w, r.tau, y);
    dlai_block_trmm(UPPER, -r.tau, block_part(p->t, 0, 0, i, i), w);
    dlai_block_set(p->t, i, i, r.tau);
}

/* A = Q^H (A - Y V^H), where the rows above the reflectors have yet to find their Y. */
static void update(const hessenberg *h, const panel *p) {
    replicate(col_peers(h->a), p->owner, p->t);
    replicate(col_peers(h->a), p->owner, p->y);
    if (h->a.rows.me == 0 && h->a.cols.me == 0)
        block_copy(block_diagonal(p->t),
                   block_rows(h->tau, p->cols.start - h->rows.start, p->cols.end - h->rows.start));
    block right = view_local(view_spans(h->a, p->rest, (span){p->cols.end, h->rows.end}));
    block v_beyond = block_rows(p->v_by_col, p->v_by_col.rows - right.cols, p->v_by_col.rows);
    dlai_block_gemm(-1, p->y, block_adjoint(v_beyond), 1, right);
    block_reflector q = {block_rows(p->v, 0, 0), p->v, p->t};
    dlai_block_reflect(h->c, &q, true, view_spans(h->a, p->rest, (span){p->cols.end, h->a.cols.length}),
                       h->products);

    block above = view_local(view_spans(h->a, (span){0, p->rest.start}, p->rest));
    block y = block_reshape(h->y, above.rows, p->t.cols);
    dlai_block_gemm(1, above, p->v_by_col, 0, y);
    sum_across(col_peers(h->a), y);
    block_trmm_right(UPPER, 1, p->t, y);
    dlai_block_gemm(-1, y, block_adjoint(p->v_by_col), 1, above);
}

bool dlai_hessenberg(call *c, view a, span rows, block tau) {
    RELEASE_ON_RETURN(c);
    int64_t width = min64(a.cols.length, dlai_tuning.reduction_panel);
    block mine = view_local(a);
    hessenberg h = {c, a, rows, tau, .v = block_scratch(c, a.type, mine.rows + 1, width)};
    h.v_by_col = block_scratch(c, a.type, mine.cols + 1, width);
    h.y = block_scratch(c, a.type, mine.rows + 1, width);
    h.t = block_scratch(c, a.type, width, width);
    h.message = block_scratch(c, a.type, mine.cols + (a.rows.procs + 1) * (width + 1), 1);
    h.products = block_scratch(c, a.type, width, mine.cols);

    if (call_prepares(c))
        return true;
    dlai_block_fill(tau, 0);
    int64_t end = rows.end - (type_is_complex(a.type) ? 1 : 2); /* the last one only makes an entry real */
    for (span cols = {.end = rows.start}; cols.end < end;) {
        cols = (span){cols.end, min64(min64(cols.end + width, end), axis_run_end(a.cols, cols.end))};
        if (!call_proceeds(c, 1 - pow((double)(rows.end - cols.start) / (double)span_length(rows), 3)))
            return false;
        if (a.rows.me < 0)
            continue;
        panel p = panel_at(&h, cols);
        dlai_block_fill(p.t, 0);
        for (int64_t i = 0; i < span_length(cols); i++)
            add_column(&h, &p, i);
        update(&h, &p);
    }
    merge_across(c->comm, tau);
    return true;
}
