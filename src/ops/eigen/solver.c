/* The direct method: reduce to tridiagonal form. Then bisect for values; or find vectors, by inverse
 * iteration if they are few and else by divide and conquer, and transform them back. */
#include "ops/eigen/solver.h"

#include "dist/handles/operands.h"
#include "dist/handles/subgrid.h"
#include "dist/move/relayout.h"
#include "dist/move/transfer.h"
#include "ops/band/band.h"
#include "ops/blas/blas.h"
#include "ops/condensed/spectrum.h"
#include "ops/condensed/working.h"
#include "ops/eigen/iterations.h"

#include "dist/handles/device.h"
#include "ops/shared/one_process.h"
#include <string.h>

/* A band that fills a quarter of the matrix is reduced faster as a dense one. A narrow band's few vectors
 * come from the band itself, so that no reflectors are kept. */
void dlai_eigen_plan(eigensolver *e) {
    int64_t n = e->order, width = dlai_band_width(e->band, e->options.triangle);
    reduction_shape shape = {
        e->a.type,           n, n, false, e->vectors.grid ? min64(most_wanted(e), e->vectors.cols.length) : 0,
        e->orientation.steep};
    if (width < 0 || (width > 1 && 8 * width > n)) {
        e->reduced = dlai_condensation_plan(e->c, e->a.grid, shape, (bool[]){shape.vectors > 0, false});
        return;
    }
    shape.vectors = are_few(shape.vectors, n) && width * width <= n ? 0 : shape.vectors;
    e->reduced = dlai_band_condensation_plan(e->c, e->a.grid, shape, width);
}

bool dlai_eigen_load(eigensolver *e, view a) {
    call *c = e->c;
    RELEASE_ON_RETURN(c);
    view standard = e->a;
    if (e->pencil || e->band)
        standard = e->pencil && is_on_one_process(e->a) && a.grid == e->a.grid
                       ? a
                       : view_scratch_on(c, e->a.grid, a.type, e->order, e->order);
    if (e->pencil && !dlai_pencil_to_standard(c, e->pencil, e->a, standard))
        return false;
    if (e->band) {
        dlai_band_to_dense(c, e->band, standard);
        standard = hermitian_as_lower(standard, e->options.triangle);
    }
    return dlai_copy_scaled(c, true, standard, a, &e->exponent);
}

/* A step that makes the working copy, with its upper triangle too if that is to come first. */
static bool load(eigensolver *e) {
    if (!dlai_eigen_load(e, e->reduced.a))
        return false;
    e->orientation = dlai_orientation(e->c, e->reduced.a, e->options.triangle);
    if (e->orientation.reversed)
        dlai_mirror(e->c, HERMITIAN_LOWER, e->reduced.a);
    return true;
}

typedef enum attempt { NOT_TRIED, CONVERGED, SPOILT } attempt;

/* A step. */
static attempt try_lapack(eigensolver *e) {
    call *c = e->c;
    RELEASE_ON_RETURN(c);
    view a = e->reduced.a;
    bool vectors = e->vectors.grid != NULL;
    lapack_routine routine = vectors ? LAPACK_HEEVD_VECTORS : LAPACK_HEEVD;
    demands needs = {.own_rule = e->options.subset != DLA_SUBSET_ALL,
                     .indexed = workspace_for(routine, a),
                     .copies = vectors};
    attempt result = NOT_TRIED;
    if (!lapack_serves_stage(c, a, needs))
        return result;
    block work = workspace_scratch(c, routine, a);
    USE_DEVICE(c, (vectors ? 7 : 2) * elimination_flops(a.rows.length, a.rows.length), &a);
    bool is_taken =
        prepare_solver(c, (solver_job){SOLVER_HEEVD, view_local(a), .lower = true, .vectors = vectors});
    if (call_prepares(c))
        return result;
    if (is_taken && a.rows.me >= 0 && !dlai_has_small_line(true, view_local(a)))
        result = dlai_block_heevd(!e->orientation.reversed, vectors, view_local(a), e->values, work)
                     ? CONVERGED
                     : SPOILT;
    dlai_tell_idle_ranks(c, a.grid, RECORD(result));
    dlai_tell_idle_ranks(c, a.grid, block_of_doubles(e->values, a.rows.length));
    return result;
}

static bool reduce_dense(eigensolver *e) {
    call *c = e->c;
    view a = e->reduced.a;
    dlai_subgrid_connect(c, a.grid);
    if (!load(e))
        return false;
    attempt result = try_lapack(e);
    e->solved = result == CONVERGED;
    e->solution = a;
    if (e->solved || needs_another_plan(e) || (result == SPOILT && !load(e)))
        return e->solved;
    if (e->orientation.reversed) {
        dlai_reverse_rows(c, a);
        dlai_reverse_rows(c, view_transpose(a));
    }
    return dlai_condense(c, &e->reduced);
}

bool dlai_eigen_reduce(eigensolver *e) {
    if (!call_begins_stage(e->c, 0))
        return false;
    if (e->reduced.a.grid)
        return reduce_dense(e);
    dlai_band_replicate(e->c, e->band, e->options.triangle, e->reduced.band);
    if (call_runs(e->c))
        e->exponent = dlai_scale_band(e->reduced.band);
    e->orientation.reversed = call_prepares(e->c) || dlai_orient_band(e->reduced.band, e->options.triangle);
    return dlai_condense(e->c, &e->reduced);
}

/* A step. */
static bool find_vectors(eigensolver *e, view z) {
    call *c = e->c;
    const condensation *p = &e->reduced;
    bool from_band = !p->a.grid && p->chase.ring && !p->chase.keeps[0];
    if (from_band || are_few(count_of(e), e->order))
        dlai_inverse_iteration(c, from_band ? p->band : condensed_as_band(p->result), e->values, z);
    else
        dlai_divide_and_conquer(c, p->grid, &(division){p->result, false, e->wanted, .right = z});
    if (!from_band && !c->agreed)
        dlai_transform_back(c, p, LEFT_SIDE, z, 1);
    if (e->orientation.reversed)
        dlai_reverse_rows(c, z);
    return !c->agreed;
}

/* A step, from the condensed matrix to the standard problem's values and any vectors. */
static bool solve(eigensolver *e, view z) {
    call *c = e->c;
    bool has_vectors = z.grid && count_of(e) > 0;
    if (!call_begins_stage(c, has_vectors ? 0.3 : 1))
        return false;
    bool bisecting =
        call_runs(c) && (!has_vectors || are_few(count_of(e), e->order) || is_graded(e->reduced.result));
    if (bisecting)
        bisect_in_shares(c, e->reduced.result, e->wanted, e->values);
    if (has_vectors && !find_vectors(e, z))
        return false;
    if (call_runs(c) && !bisecting)
        memcpy(e->values, e->reduced.result.d + e->wanted.start, (size_t)count_of(e) * sizeof *e->values);
    return !c->agreed;
}

void dlai_eigen_conclude(eigensolver *e) {
    call *c = e->c;
    RELEASE_ON_RETURN(c);
    view z = e->vectors.grid ? view_cols(e->vectors, 0, count_of(e)) : e->vectors;
    relayout layout = z.grid ? dlai_relayout_plan(c, z) : (relayout){0};
    view y = z.grid && e->pencil && e->pencil->basis.grid
                 ? view_scratch_on(c, z.grid, z.type, e->order, count_of(e))
                 : layout.working;
    dlai_may_write(c, e->output);
    dlai_transfer_prepare(c, e->a.type, e->a.type);
    if (e->solved && z.grid)
        view_copy(c, view_cols(e->solution, 0, count_of(e)), y);
    if (!e->solved && !solve(e, y))
        return;
    if (call_runs(c))
        dlai_unscale(c, e->exponent, count_of(e), e->values);
    if (!dlai_call_agree(c) || !z.grid)
        return;
    if (e->pencil)
        dlai_pencil_vectors(c, e->pencil, y, layout.working);
    if (e->function)
        dlai_apply_function(c, e->function, e->values, layout.working);
    else
        dlai_relayout_store(c, layout);
}

bool dlai_eigh(call *c, view a, double *values, view vectors) {
    RELEASE_ON_RETURN(c);
    int64_t n = a.rows.length;
    eigensolver e = {c, {.triangle = DLA_LOWER}, a, .vectors = vectors, .order = n, .wanted = {0, n}};
    e.values = shared_out_scratch(c, n, sizeof *e.values);
    dlai_eigen_plan(&e);
    if (dlai_eigen_reduce(&e))
        dlai_eigen_conclude(&e);
    if (call_runs(c) && n > 0)
        memcpy(values, e.values, (size_t)n * sizeof *values);
    return dlai_call_agree(c);
}

bool dlai_inner_eigh(call *c, view a, double *values) {
    stretch outer = dlai_freeze_stage();
    bool proceeds = dlai_eigh(c, a, values, a);
    dlai_thaw_stage(outer);
    return proceeds;
}
