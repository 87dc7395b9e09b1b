#include "ops/linsolve/restated.h"

#include "dist/handles/operands.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"

void dlai_copy_weighted(call *c, const restated *p, view from, view to) {
    RELEASE_ON_RETURN(c);
    view_copy(c, from, to);
    if (!p->roots.grid)
        return;
    view model = {.type = real_type_of(to.type), .grid = to.grid};
    view nearby = view_scratch(c, model, to.rows, grid_whole_axis(to.grid, 1));
    view_copy(c, p->roots, nearby);
    if (call_runs(c))
        dlai_block_scale_rows(view_local(nearby), false, view_local(to));
}

double dlai_size_ratio(call *c, view y, view x) {
    RELEASE_ON_RETURN(c);
    int64_t count = x.cols.length;
    double *sizes = dlai_call_scratch(c, 2 * count, sizeof *sizes), worst = 0;
    if (!dlai_call_agree(c))
        return NAN;
    view_maxima(c, y, (weighting){0}, NULL, sizes);
    view_maxima(c, x, (weighting){0}, NULL, sizes + count);
    for (int64_t j = 0; j < count; j++)
        worst = fmax(worst, ratio(sizes[j], sizes[count + j]));
    return worst;
}

static void solve_plain(linear_system *s, view a, view b, view x, dla_linsolve_options options) {
    RELEASE_ON_RETURN(s->c);
    options.method = options.method ? options.method : DLA_QR;
    linear_system plain = {s->c,
                           AS_MATRIX(a),
                           a,
                           .options = options,
                           .checkpoints = s->checkpoints,
                           .report = s->report,
                           .triangle = DLA_LOWER};
    dlai_solve_system(&plain, b, x);
    s->report = plain.report;
    dlai_call_agree(s->c);
}

/* A tall problem gets the rows damping I. A wide one gets those columns, for the shortest [r / damping; x]
 * that solves it exactly, so that neither makes a matrix that is square in the longer side. They come first,
 * or a large ridge would drown A in its rounding errors. */
void dlai_solve_damped(linear_system *s, const restated *p, view x) {
    call *c = s->c;
    RELEASE_ON_RETURN(c);
    int64_t m = p->a.rows.length, n = p->a.cols.length, added = p->damping > 0 ? min64(m, n) : 0;
    bool wide = m < n;
    bool copies = added > 0 || p->roots.grid;
    int64_t rows = m + (wide ? 0 : added), cols = n + (wide ? added : 0), count = x.cols.length;
    view a = copies ? view_scratch_on(c, p->a.grid, x.type, rows, cols) : p->a;
    view b = copies ? view_scratch_on(c, p->a.grid, x.type, rows, count) : p->b;
    view y = view_scratch_on(c, p->a.grid, x.type, cols, count);
    if (p->damping > type_largest(x.type))
        dlai_fail(&c->failure, DLA_ERR_RANGE, "the ridge is too large for %s", type_name(x.type));
    while (dlai_next_pass(c)) {
        if (!copies)
            continue;
        view added_part = view_part(a, 0, 0, added, added);
        dlai_copy_weighted(c, p, p->a, view_part(a, rows - m, cols - n, m, n));
        dlai_copy_weighted(c, p, p->b, view_rows(b, rows - m, rows));
        view_fill(c, region_all(), view_rows(b, 0, rows - m), 0);
        view_fill(c, region_all(), added_part, 0);
        dlai_shift_diagonal(c, added_part, p->damping, NULL);
    }
    if (call_ok(c))
        solve_plain(s, a, b, y, p->options);
    if (call_ok(c) && cols > n)
        s->report.forward_error *= dlai_size_ratio(c, y, view_rows(y, cols - n, cols));
    if (call_ok(c)) {
        dlai_note_write(view_local(x));
        view_copy(c, view_rows(y, cols - n, cols), x);
    }
}

bool dlai_check_restatement(call *c, const dla_linsolve_options *o, view a, view b) {
    dlai_call_share(c, "whether there are weights", o->weights != NULL);
    dlai_call_share(c, "whether there are constraints", o->constraints != NULL);
    if (!(o->ridge >= 0 && isfinite(o->ridge)))
        return REFUSE(c, "the ridge is %g; it must be finite and at least 0", o->ridge);
    if (!o->constraints != !o->constraint_values)
        return REFUSE(c, "constraints and constraint_values go together");
    if (o->weights && dlai_admit_operand(c, (operand){"weights", dlai_vector_operand(o->weights)}, false) &&
        dlai_check_size(c, "weights", vector_column(o->weights), a.rows.length, 1) &&
        check_finite(c, "weights", o->weights->matrix.view))
        dlai_check_convertible(c, "weights", &o->weights->matrix, DLA_F64);
    const operand given[] = {{"constraints", o->constraints}, {"constraint_values", o->constraint_values}};
    for (int i = 0; i < 2 && o->constraints && dlai_admit_operand(c, given[i], false); i++) {
        view v = given[i].matrix->view;
        if (v.type != a.type)
            return REFUSE(c, "a is %s but %s is %s", type_name(a.type), given[i].name, type_name(v.type));
        if (dlai_check_size(c, given[i].name, v, o->constraints->view.rows.length, (i ? b : a).cols.length))
            check_finite(c, given[i].name, v);
    }
    return dlai_check_scalar(c, "ridge", o->ridge, DLA_F64);
}

/* Divides all terms by the largest weight, so that the weighted entries stay in range. Returns its root. */
static double take_roots(call *c, view roots) {
    block mine = view_local(roots);
    double largest = largest_of_all(c->comm, dlai_block_largest_part(mine));
    for (int64_t i = 0; i < mine.rows * mine.cols; i++) {
        double weight = creal(dlai_block_get(mine, i, 0));
        int64_t row = axis_global(roots.rows, i);
        if (weight < 0)
            dlai_fail_at(&c->failure, DLA_ERR_ARGUMENT, row, 0,
                         "weight %" PRI_INDEX " is %g; it must be at least 0", row, weight);
        dlai_block_set(mine, i, 0, weight > 0 ? sqrt(weight) / sqrt(largest) : 0);
    }
    dlai_call_agree(c);
    return largest > 0 ? sqrt(largest) : 1;
}

void dlai_solve_restated(linear_system *s, view b, view x) {
    call *c = s->c;
    const dla_linsolve_options *o = &s->options;
    restated p = {s->a, b, .damping = sqrt(o->ridge), .options = *o};
    p.options.ridge = 0;
    p.options.weights = NULL;
    p.options.constraints = NULL;
    if (o->weights)
        p.roots = view_scratch_on(c, s->a.grid, DLA_F64, s->a.rows.length, 1);
    while (o->weights && dlai_next_pass(c)) {
        view_copy(c, vector_column(o->weights), p.roots);
        if (call_runs(c))
            p.damping /= take_roots(c, p.roots);
    }
    if (call_ok(c))
        (o->constraints ? dlai_solve_constrained : dlai_solve_damped)(s, &p, x);
}
