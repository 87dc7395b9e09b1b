/* The factorization of one panel by the process column that owns it. */
#pragma once

#include "dist/move/election.h"
#include "dist/move/pipeline.h"
#include "ops/lu/update.h"

typedef struct panel_plan {
    election election;
    int64_t collected_rows; /* a panel of up to so many goes to one process */
    block collected;
    request *requests; /* by process row */
    block tournament;  /* empty unless that is asked for */
} panel_plan;

panel_plan dlai_panel_plan(call *c, view a, int64_t width, bool tournament);

/* Factors `a`, the panel from its diagonal down, in place. Sets the pivots, counted from its first row, and
 * the square, to the diagonal block's factors. Collective over the process column. */
void dlai_panel_lu(const panel_plan *plan, updater *u, view a, const panel *p);

/* Its three ways on several process rows. The first two find LAPACK's pivots. The last may decline, and has
 * then not changed the panel. */
void dlai_panel_by_elections(const election *among_rows, view a, const panel *p);
void dlai_panel_collected(const panel_plan *plan, view a, const panel *p);
bool dlai_panel_by_tournament(block room, updater *u, view a, const panel *p);

/* Room for those, for panels of `a`. */
block dlai_collecting_scratch(call *c, view a, int64_t rows, int64_t width);
block dlai_tournament_scratch(call *c, view a, int64_t width);
