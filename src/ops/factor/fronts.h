/* What the public functions on factors share. Checks return whether the call is still without a failure. */
#pragma once

#include "ops/shared/method.h"

/* Begins a call whose one operand is the fresh factors of a square matrix. */
bool dlai_call_begin_with_square(call *c, const char *name, const dla_factors *f);

/* Checks the entries, and starts the record of the work. The factors are NULL after a failure. */
factoring dlai_factoring(call *c, dla_factors *f, const dla_matrix *a);

/* Prepares and runs the method, between reports of its start and its end. Returns whether the factors are
 * complete, which is agreed. */
bool dlai_factor(call *c, factoring *work);

/* Its end, after the passes. It agrees, unless the verdict is `settled`. */
bool dlai_factor_ended(call *c, bool settled);

/* That the factors are fresh and have no zero pivot. */
bool dlai_check_solvable(call *c, const dla_factors *f);

/* That the sizes fit A X = B, and that x overlaps neither, unless it is b. `name` is A's. */
bool dlai_check_right_hand_sides(call *c, const char *name, view a, view b, view x);

/* A step: the method's check, which factors that pass take only once. */
bool dlai_check_independent(call *c, const dla_factors *f);

/* A step: X = op(A)^-1 B, or the least-squares solution. x may be identical to b, and must be if it is a slab
 * view. */
void dlai_solve(call *c, const dla_factors *f, dla_op op, view b, view x);
