/* A redistributed copy is an optimization: calls work when it does not fit. */
#include "core/memory.h"
#include "support/systems.h"

enum { ORDER = 70 };

typedef struct operands {
    dense a, b;
    dla_matrix *matrix, *rhs;
    dla_factors *factors;
    double values[ORDER];
} operands;

typedef struct operation {
    dla_method method; /* of the matrix, and of the factors if they are made first */
    bool factors_first;
    dla_status (*run)(operands *o, dla_method method);
} operation;

static dla_status factor(operands *o, dla_method method) {
    dla_status status = dla_factor(o->matrix, method, NULL, &o->factors);
    keep_factors(o->factors);
    return status;
}

static dla_status solve(operands *o, dla_method method) {
    (void)method;
    return dla_solve(o->factors, DLA_NO_TRANS, o->rhs, o->rhs);
}

static dla_status linsolve(operands *o, dla_method method) {
    return dla_linsolve(o->matrix, o->rhs, o->rhs, &(dla_linsolve_options){.method = method}, NULL);
}

static dla_status invert(operands *o, dla_method method) {
    return method == DLA_TRIANGULAR ? dla_trtri(DLA_LOWER, DLA_NON_UNIT, o->matrix)
                                    : dla_inverse(o->factors, o->rhs);
}

static dla_status multiply_or_divide(operands *o, dla_method method) {
    return method == DLA_QR ? dla_qr_apply_q(o->factors, DLA_LEFT, DLA_NO_TRANS, o->rhs)
                            : dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 1, o->matrix, o->rhs);
}

static dla_status decompose(operands *o, dla_method method) {
    (void)method;
    dla_status status = dla_eigh(o->matrix, o->values, o->rhs, NULL, NULL);
    /* The vectors' signs are free. */
    dense vectors = values_of(o->rhs);
    EACH (vectors, i, j)
        AT(vectors, i, j) = cabs(AT(vectors, i, j));
    if (status == DLA_OK)
        store_values(o->rhs, vectors);
    return status;
}

/* Returns the status when that allocation of the last rank fails once, or -1 if there are fewer. */
static int attempt(const operation *op, operands *o, int64_t allocation) {
    dla_layout fine = {.block_rows = 2, .block_cols = 2};
    o->matrix = lay(dla_world(), DLA_F64, &fine, o->a);
    o->rhs = lay(dla_world(), DLA_F64, &fine, o->b);
    if (op->factors_first)
        OK(factor(o, op->method));
    dlai_fail_allocation_after(world_rank() == world_size() - 1 ? allocation : -1, false);
    dla_status status = op->run(o, op->method);
    int32_t unused = dlai_fail_allocation_after(-1, false);
    OK(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_I32, &unused, 1));
    return unused ? -1 : (int)status;
}

TEST_ON(limits, copies_are_optional, 4) {
    static const operation all[] = {{DLA_LU, false, factor},
                                    {DLA_CHOLESKY, false, factor},
                                    {DLA_QR, false, factor},
                                    {DLA_QR_PIVOTED, false, factor},
                                    {DLA_LDLT, false, factor},
                                    {DLA_CHOLESKY_PIVOTED, false, factor},
                                    {DLA_LU, true, solve},
                                    {DLA_LU, false, linsolve},
                                    {DLA_LU, true, invert},
                                    {DLA_CHOLESKY, true, invert},
                                    {DLA_TRIANGULAR, false, invert},
                                    {DLA_TRIANGULAR, false, multiply_or_divide},
                                    {DLA_QR, true, multiply_or_divide},
                                    {DLA_LDLT, false, decompose}};
    for (const operation *op = all; op < all + sizeof all / sizeof *all; op++) {
        operands o = {dense_for(op->method, DLA_LOWER, DLA_F64, ORDER),
                      .b = dense_random(DLA_F64, ORDER, ORDER)};
        CHECK(attempt(op, &o, -1) == DLA_OK);
        dense matrix = values_of(o.matrix), rhs = values_of(o.rhs);
        int status = DLA_ERR_MEMORY;
        for (int64_t allocation = 0; status == DLA_ERR_MEMORY; allocation++)
            status = attempt(op, &o, allocation);
        /* On one process, only these LAPACK routines take more than the general algorithm. */
        bool has_copy = world_size() > 1 || op->method == DLA_CHOLESKY_PIVOTED || op->run == decompose;
        CHECK_THAT(status == (has_copy ? DLA_OK : -1), "operation %d gave %d", (int)(op - all), status);
        CHECK_BELOW(scaled_error(DLA_F64, values_of(o.matrix), matrix, dense_norm(matrix)), 1e6);
        CHECK_BELOW(scaled_error(DLA_F64, values_of(o.rhs), rhs, dense_norm(rhs)), 1e6);
    }
}
