/* The public Schur forms, and their reordering. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/schur/form.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"

enum { FORM_OF_A, FORM_OF_B, LEFT, RIGHT, OUTPUTS };

/* Any may be NULL. */
typedef struct results {
    operand outputs[OUTPUTS];
    dla_scalar *alphas;
    double *betas;
    int64_t *leading;
} results;

/* Begins with the inputs, which end at a NULL name, and the outputs that are there. */
static bool begin(call *c, const char *name, const operand inputs[2], const results *r) {
    operand all[OUTPUTS + 3] = {inputs[0], inputs[1]};
    int given = inputs[1].name ? 2 : 1, count = given;
    for (int i = 0; i < OUTPUTS; i++)
        if (r->outputs[i].matrix && r->outputs[i].name != inputs[0].name &&
            r->outputs[i].name != inputs[1].name)
            all[count++] = r->outputs[i];
    if (!dlai_call_begin_with(c, name, 0, 0, all) || !dlai_check_square(c, all[0].name, all[0].matrix->view))
        return false;
    int64_t n = all[0].matrix->view.rows.length, present = 0;
    for (int i = 0; i < count; i++)
        dlai_check_size(c, all[i].name, all[i].matrix->view, n, n);
    for (int i = 0; i < OUTPUTS; i++) {
        const operand *o = &r->outputs[i];
        present = 2 * present + (o->matrix != NULL);
        for (const operand *other = r->outputs; other < o && o->matrix; other++)
            if (other->matrix)
                dlai_check_apart(c, other->name, view_local(other->matrix->view), o->name,
                                 view_local(o->matrix->view));
    }
    dlai_call_share(c, "which results are NULL", present);
    for (int i = 0; i < given; i++)
        check_finite(c, all[i].name, all[i].matrix->view);
    return call_ok(c);
}

static schur_parts parts_for(const results *r) {
    return r->outputs[LEFT].matrix || r->outputs[RIGHT].matrix            ? FORM_AND_VECTORS
           : r->outputs[FORM_OF_A].matrix || r->outputs[FORM_OF_B].matrix ? FORM_ALONE
                                                                          : VALUES_ALONE;
}

static bool is_in(dla_region where, const schur_form *f, eigenvalue v) {
    long double size = ldexpl(cabsl(v.alpha), f->exponents[0] - f->exponents[1]);
    if (where == DLA_INSIDE_UNIT_CIRCLE || where == DLA_OUTSIDE_UNIT_CIRCLE)
        return where == DLA_INSIDE_UNIT_CIRCLE ? size < v.beta : size > v.beta;
    return v.beta > 0 && (where == DLA_LEFT_HALF_PLANE ? creal(v.alpha) < 0 : creal(v.alpha) > 0);
}

/* Rank 0's choice counts. One of a pair selects both. */
static int64_t move_selected(schur_form *f) {
    int64_t count = 0;
    replicate(f->c->comm, 0, block_of_records(f->values, f->n, sizeof *f->values));
    for (int64_t i = 0; i < f->n; i++) {
        eigenvalue *v = &f->values[i];
        if (v->order == 2)
            v[0].selected = v[1].selected = v[0].selected || v[1].selected;
        count += v->selected;
    }
    while (dlai_next_pass(f->c))
        if (call_begins_stage(f->c, 1))
            dlai_schur_reorder(f);
    return count;
}

static bool check_form_in_range(const schur_form *f, bool of_b) {
    double largest = dlai_largest_part(f->c, region_all(), of_b ? f->b : f->a);
    return ldexp(largest, f->exponents[of_b]) <= type_largest(f->a.type) ||
           dlai_fail(&f->c->failure, DLA_ERR_RANGE, "the Schur form overflows %s; scale the matrix down",
                     type_name(f->a.type));
}

static void deliver(const schur_form *f, const results *r, int64_t leading) {
    call *c = f->c;
    if (call_ok(c))
        dlai_schur_values(f, NULL, NULL, NULL);
    for (int i = FORM_OF_A; i <= FORM_OF_B && call_ok(c); i++)
        if (r->outputs[i].matrix)
            check_form_in_range(f, i == FORM_OF_B);
    while (dlai_next_pass(c)) {
        for (int i = 0; i < OUTPUTS; i++) {
            const dla_matrix *output = r->outputs[i].matrix;
            if (!output || !dlai_may_write(c, output))
                continue;
            if (i < LEFT)
                dlai_schur_store(f, i == FORM_OF_B, output->view);
            else
                view_copy(c, i == LEFT ? f->q : f->z, output->view);
        }
    }
    if (call_ok(c))
        dlai_schur_values(f, NULL, r->alphas, r->betas);
    if (call_ok(c) && r->leading)
        *r->leading = leading;
}

static dla_status find_form(const char *name, const operand inputs[2], const results *r,
                            const dla_schur_options *options) {
    call c;
    dla_schur_options o = options ? *options : (dla_schur_options){0};
    if (!begin(&c, name, inputs, r) ||
        !dlai_check_reserved(&c, "the options", o.reserved, sizeof o.reserved) ||
        !dlai_check_choice(&c, "the region", (int)o.region, DLA_NO_REGION, DLA_OUTSIDE_UNIT_CIRCLE))
        return call_refuse(&c);
    const dla_matrix *b = inputs[1].matrix;
    schur_parts parts = parts_for(r);
    schur_form f = dlai_schur_plan(&c, inputs[0].matrix->view, b, o.region && !parts ? FORM_ALONE : parts);
    dlai_stages_begin("schur");
    int64_t leading = 0;
    if (dlai_schur_compute(&f, inputs[0].matrix->view, b ? b->view : (view){0}, false, o.region ? 0.85 : 1) &&
        o.region && dlai_zero_pairs(&f) == 0) {
        for (int64_t i = 0; i < f.n; i++)
            f.values[i].selected = is_in(o.region, &f, f.values[i]);
        leading = move_selected(&f);
    }
    deliver(&f, r, leading);
    if (call_ok(&c))
        dlai_check_regular(&f);
    return call_end_stages(&c);
}

dla_status dla_schur(const dla_matrix *a, dla_matrix *form, dla_matrix *z, dla_scalar *values,
                     const dla_schur_options *options, int64_t *leading) {
    return find_form(__func__, (operand[2]){{"a", a}},
                     &(results){{{"form", form}, [RIGHT] = {"z", z}}, values, NULL, leading}, options);
}

dla_status dla_qz(const dla_matrix *a, const dla_matrix *b, dla_matrix *form_a, dla_matrix *form_b,
                  dla_matrix *q, dla_matrix *z, dla_scalar *alpha, double *beta,
                  const dla_schur_options *options, int64_t *leading) {
    return find_form(
        __func__, (operand[]){{"a", a}, {"b", b}},
        &(results){{{"form_a", form_a}, {"form_b", form_b}, {"q", q}, {"z", z}}, alpha, beta, leading},
        options);
}

static bool fail_not_in_form(call *c, const char *name, int64_t row, int64_t col) {
    return dlai_fail_at(&c->failure, DLA_ERR_ARGUMENT, row, col,
                        "%s is not a Schur form: entry (%" PRI_INDEX ", %" PRI_INDEX ") is not zero", name,
                        row, col);
}

static void check_zeros(call *c, const operand *form, bool has_pairs) {
    view v = form->matrix->view;
    region below = has_pairs ? below_hessenberg() : region_strict(true);
    block mine = view_local(v);
    for (int64_t j = 0; j < mine.cols && call_ok(c); j++) {
        block column = region_local_column(below, v, mine, j);
        int64_t i = dlai_block_find_largest(column);
        if (i >= 0 && dlai_block_get(column, i, 0) != 0)
            fail_not_in_form(c, form->name, axis_global(v.rows, mine.rows - column.rows + i),
                             axis_global(v.cols, j));
    }
}

/* A step. */
static bool check_pairs_apart(call *c, const operand *form) {
    RELEASE_ON_RETURN(c);
    view v = form->matrix->view;
    block below = block_scratch(c, v.type, max64(0, v.rows.length - 1), 1);
    if (call_runs(c))
        gather_diagonal(c, view_rows(v, v.rows.length - below.rows, v.rows.length), below);
    for (int64_t i = 1; i < below.rows && call_runs(c); i++)
        if (dlai_block_get(below, i - 1, 0) != 0 && dlai_block_get(below, i, 0) != 0)
            fail_not_in_form(c, form->name, i + 1, i);
    return dlai_call_agree(c);
}

/* A step. The iteration only lists the eigenvalues, and standardizes the diagonal blocks. */
static void load_form(schur_form *f, const results *r) {
    call *c = f->c;
    const dla_matrix *t = r->outputs[FORM_OF_B].matrix;
    if (!check_pairs_apart(c, &r->outputs[FORM_OF_A]))
        return;
    dlai_schur_load(f, r->outputs[FORM_OF_A].matrix->view, t ? t->view : (view){0});
    for (int i = LEFT; i <= RIGHT; i++) {
        view *vectors = i == LEFT ? &f->q : &f->z;
        if (r->outputs[i].matrix)
            view_copy(c, r->outputs[i].matrix->view, *vectors);
        else
            *vectors = (view){0};
    }
    if (call_begins_stage(c, 0.1))
        dlai_schur_iterate(f);
}

static dla_status reorder(const char *name, const results *r, const int *selected) {
    call c;
    if (!begin(&c, name, r->outputs, r))
        return call_refuse(&c);
    view a = r->outputs[FORM_OF_A].matrix->view;
    uint64_t digest = 0;
    for (int64_t i = 0; i < a.rows.length && dlai_check_pointer(&c, "selected", selected); i++)
        digest = mix_bits(digest + (selected[i] != 0));
    dlai_call_share_digest(&c, "the selection", digest);
    for (int i = 0; i < OUTPUTS; i++) {
        if (r->outputs[i].matrix && i < LEFT)
            check_zeros(&c, &r->outputs[i], i == FORM_OF_A && !type_is_complex(a.type));
        else if (r->outputs[i].matrix)
            check_finite(&c, r->outputs[i].name, r->outputs[i].matrix->view);
    }
    schur_form f = dlai_schur_plan(&c, a, r->outputs[FORM_OF_B].matrix, parts_for(r));
    dlai_stages_begin("schur");
    while (dlai_next_pass(&c))
        load_form(&f, r);
    for (int64_t i = 0; i < f.n && call_ok(&c); i++)
        f.values[i].selected = selected[i] != 0;
    deliver(&f, r, call_ok(&c) ? move_selected(&f) : 0);
    return call_end_stages(&c);
}

dla_status dla_schur_reorder(dla_matrix *form, dla_matrix *z, const int *selected, dla_scalar *values,
                             int64_t *leading) {
    return reorder(__func__, &(results){{{"form", form}, [RIGHT] = {"z", z}}, values, NULL, leading},
                   selected);
}

dla_status dla_qz_reorder(dla_matrix *form_a, dla_matrix *form_b, dla_matrix *q, dla_matrix *z,
                          const int *selected, dla_scalar *alpha, double *beta, int64_t *leading) {
    return reorder(
        __func__,
        &(results){{{"form_a", form_a}, {"form_b", form_b}, {"q", q}, {"z", z}}, alpha, beta, leading},
        selected);
}
