#include "promises/everywhere/tour.h"

#include "core/block/watch.h"
#include "support/device.h"
#include <string.h>

static uint64_t with_bits(uint64_t digest, dla_scalar value) {
    uint64_t parts[2];
    memcpy(parts, &value, sizeof parts);
    return mix_bits(mix_bits(digest + parts[0]) + parts[1]);
}

static void check_close(tour *t, const char *text, dla_scalar got, dla_scalar expected, double margin) {
    CHECK_THAT(cabs(got - expected) <= margin, "step %d, %s, n = %d in %s, leaves %g%+gi in place of %g%+gi",
               t->step, text, (int)t->plan->n, type_name(t->plan->type), creal(got), cimag(got),
               creal(expected), cimag(expected));
    t->digest = with_bits(t->digest, got);
}

static double largest_entry(dense a) {
    double largest = 0;
    EACH (a, i, j)
        largest = fmax(largest, scalar_size(AT(a, i, j)));
    return largest;
}

static void check_operands(tour *t, const char *text, const snapshot *expected, double tolerance) {
    for (int k = 0; k < OPERANDS; k++) {
        const dla_matrix *a = t->operands[k];
        double margin = tolerance * largest_entry(expected->operands[k]);
        REACH_UNTIL_RETURN(a);
        block mine = view_local(a->view);
        EACH (mine, i, j)
            check_close(t, text, dlai_block_get(mine, i, j),
                        AT(expected->operands[k], dla_matrix_global_row(a, i), dla_matrix_global_col(a, j)),
                        margin);
    }
}

static void check_results(tour *t, const char *text, const results *expected, double tolerance) {
    results first = t->out;
    OK(dla_grid_broadcast(t->where.grid, DLA_SCOPE_ALL, 0, DLA_BYTE, &first, sizeof first));
    check_close(t, text, t->out.scalar, first.scalar, 0);
    check_close(t, text, t->out.real, first.real, 0);
    for (int64_t i = 0; i < t->plan->n; i++) {
        check_close(t, text, t->out.values[i], first.values[i], 0);
        check_close(t, text, t->out.values[i], expected->values[i],
                    tolerance * fmax(fabs(expected->values[0]), fabs(expected->values[t->plan->n - 1])));
    }
    check_close(t, text, t->out.scalar, expected->scalar, tolerance * (1 + cabs(expected->scalar)));
    if (t->out.real != expected->real)
        check_close(t, text, t->out.real, expected->real, tolerance * (1 + fabs(expected->real)));
    check_close(t, text, (double)t->out.index, (double)expected->index, 0);
}

static void check_writes_were_noted(tour *t, const char *text) {
    for (int k = 0; k < OPERANDS; k++) {
        const dla_matrix *a = t->operands[k];
        REACH_UNTIL_RETURN(a);
        block mine = view_local(a->view);
        dlai_watch_stop(&t->watches[k]);
        EACH (mine, i, j)
            CHECK_THAT(t->watches[k].overwritten ||
                           dlai_block_get(mine, i, j) == AT(t->plan->start.operands[k],
                                                            dla_matrix_global_row(a, i),
                                                            dla_matrix_global_col(a, j)),
                       "%s changes a matrix, and factors of that would not be stale", text);
    }
}

void begin_step(tour *t) {
    CHECK(t->step < LONGEST_TOUR);
    for (int k = 0; k < OPERANDS; k++)
        store_values(t->operands[k], t->plan->start.operands[k]);
    for (int k = 0; k < OPERANDS; k++) {
        REACH_UNTIL_RETURN(t->operands[k]);
        dlai_watch_start(&t->watches[k], view_local(t->operands[k]->view));
    }
    t->out = (results){0};
    if (t->where.short_of_memory)
        t->attempt = arm_allocation(0);
}

bool step_repeats(tour *t, dla_status status, const char *text) {
    if (t->where.short_of_memory && allocation_failed(text, t->step, status, t->attempt)) {
        check_operands(t, text, &t->plan->start, 0);
        arm_allocation(++t->attempt);
        return true;
    }
    CHECK_THAT(status == DLA_OK, "n = %d: %s", (int)t->plan->n, dla_error_message());
    check_writes_were_noted(t, text);
    snapshot *after = &t->plan->after[t->step++];
    if (t->records) {
        for (int k = 0; k < OPERANDS; k++)
            after->operands[k] = values_of(t->operands[k]);
        after->out = t->out;
    } else {
        double tolerance = THRESHOLD * (double)t->plan->n * epsilon_of(t->plan->type);
        check_operands(t, text, after, tolerance);
        check_results(t, text, &after->out, tolerance);
    }
    return false;
}

static uint64_t run(tour t) {
    const test_problems *plan = t.plan;
    dense square = plan->start.operands[UNSYMMETRIC];
    for (int k = 0; k < X; k++)
        t.operands[k] = t.where.make(t.where.grid, plan->type, &t.where.layout, square);
    t.work = t.where.make(t.where.grid, plan->type, &t.where.layout, square);
    /* One vector is a column, and the other a row. */
    dla_matrix *cross =
        t.where.make(t.where.grid, plan->type, &t.where.layout, dense_constant(plan->n, 1, 0));
    OK(dla_matrix_view_col(cross, 0, &t.x));
    cross = t.where.make(t.where.grid, plan->type, &t.where.layout, dense_constant(1, plan->n, 0));
    OK(dla_matrix_view_row(cross, 0, &t.y));
    t.operands[X] = dla_vector_matrix(keep_vector(t.x));
    t.operands[Y] = dla_vector_matrix(keep_vector(t.y));
    call_every_operation(&t);
    return t.digest;
}

test_problems *plan_tour(dla_type type, int64_t n) {
    CHECK(n <= LARGEST_ORDER);
    test_problems *plan = case_memory(1, sizeof *plan);
    plan->type = type;
    plan->n = n;
    plan->part = draw_triangle();
    plan->side = (dla_side)draw(DLA_LEFT, DLA_RIGHT);
    plan->op = draw_op();
    plan->alpha = AT(dense_random(type, 1, 1), 0, 0) + 2;
    plan->symmetric = dense_for(DLA_LDLT, 0, type, n);
    plan->hermitian = dense_for(DLA_LDLH, 0, type, n);
    dense *start = plan->start.operands;
    start[DEFINITE] =
        dense_rounded(type, dense_sum(1, plan->hermitian, 10 * sqrt((double)n) + 10, dense_identity(n)));
    start[UNSYMMETRIC] = dense_for(DLA_LU, 0, type, n);
    start[TARGET] = dense_random(type, n, n);
    start[X] = dense_random(type, n, 1);
    start[Y] = dense_random(type, 1, n);
    dla_grid *alone;
    OK(dla_grid_split(dla_world(), world_rank(), &alone));
    run((tour){.plan = plan, .where = {.grid = keep_grid(alone), .make = lay}, .records = true});
    return plan;
}

uint64_t take_tour(test_problems *plan, test_layout where) {
    return run((tour){.plan = plan, .where = where});
}
