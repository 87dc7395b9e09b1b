/* Runs a reduction on its team, by LAPACK if that is one process, and gives every rank the result. */
#include "ops/eigen/reduction.h"

#include "core/settings.h"

typedef struct reducer {
    job job;
    condensation problem;
    job *distributed;
    block work; /* LAPACK's */
} reducer;

static void reduce_locally(const reducer *r) {
    const condensation *p = &r->problem;
    if (!block_is_empty(view_local(p->a)))
        (p->tau.cols == 1 ? dlai_block_hetrd : dlai_block_gebrd)(view_local(p->a), p->result.d, p->tau,
                                                                 r->work);
}

static void run(job *self) {
    const reducer *r = (reducer *)self;
    const condensation *p = &r->problem;
    dlai_block_fill(p->tau, 0);
    if (dlai_team_join(p->team)) {
        if (r->distributed)
            job_run(r->distributed);
        else
            reduce_locally(r);
        dlai_team_leave(p->team);
    }
    comm all = p->a.grid->group->all;
    dlai_comm_broadcast(all, 0, p->result.d, 2 * p->result.n * (int64_t)sizeof(double));
    dlai_comm_broadcast(all, 0, p->tau.data, block_bytes(p->tau));
}

static job *prepare(call *c, const condensation *problem, job *(*distributed)(call *, const condensation *)) {
    reducer *r = dlai_call_scratch(c, 1, sizeof *r);
    if (!r)
        return NULL;
    view a = problem->a;
    *r = (reducer){.job = {run}, .problem = *problem};
    if (distributed) {
        r->distributed = distributed(c, problem);
    } else {
        r->work = block_scratch(c, a.type, dlai_block_workspace(LAPACK_GEBRD, view_local(a)), 1);
    }
    return &r->job;
}

/* Two stages pay once the matrix has left the caches, and while the second, on one rank, stays the shorter.
 */
static bool two_stages_pay(view a) {
    return a.cols.block <= WIDEST_BAND &&
           a.cols.length >= dlai_tuning.two_stage_order * max64(4, grid_positions(a.grid));
}

job *dlai_tridiagonalize_prepare(call *c, const condensation *problem, bool keep_reflectors) {
    const reduction_algorithms *table = &dlai_reductions_distributed;
    if (grid_positions(problem->a.grid) == 1)
        return prepare(c, problem, NULL);
    return prepare(c, problem,
                   keep_reflectors || !two_stages_pay(problem->a) ? table->tridiagonalize
                                                                  : table->tridiagonalize_in_stages);
}

job *dlai_bidiagonalize_prepare(call *c, const condensation *problem) {
    return prepare(c, problem,
                   grid_positions(problem->a.grid) > 1 ? dlai_reductions_distributed.bidiagonalize : NULL);
}
