#include "ops/lu/panel.h"

#include "dist/move/factor_model.h"
#include "ops/shared/order.h"

panel_plan dlai_panel_plan(call *c, view a, int64_t width, bool tournament) {
    if (a.rows.procs == 1)
        return (panel_plan){0};
    panel_plan plan = {dlai_election_plan(c, a.type, width),
                       .collected_rows =
                           tournament ? 0 : min64(a.rows.length, dlai_collected_rows(a, width))};
    plan.collected = dlai_collecting_scratch(c, a, plan.collected_rows, width);
    plan.requests = dlai_call_zeros(c, a.rows.procs, sizeof *plan.requests);
    plan.tournament = tournament ? dlai_tournament_scratch(c, a, width) : (block){0};
    return plan;
}

void dlai_panel_lu(const panel_plan *plan, updater *u, view a, const panel *p) {
    block mine = view_local(a);
    if (a.rows.procs == 1) {
        dlai_block_getrf2(mine, p->pivots);
        count_from_zero(p->pivots, mine.cols);
        block_copy(block_rows(mine, 0, mine.cols), p->square);
    } else if (a.rows.length <= plan->collected_rows) {
        dlai_panel_collected(plan, a, p);
    } else if (block_is_empty(plan->tournament) || !dlai_panel_by_tournament(plan->tournament, u, a, p)) {
        dlai_panel_by_elections(&plan->election, a, p);
    }
}
