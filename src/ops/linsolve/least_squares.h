/* One attempt by QR of T S, where T is the matrix, or its adjoint if it is wide, and S scales columns.
 * Nothing here is as long as the longer side. */
#pragma once

#include "ops/linsolve/heavy_rows.h"
#include "ops/linsolve/system.h"

typedef struct fit {
    linear_system *s;
    bool wide;
    bool finds_rank;  /* the caller does not say where it ends */
    heavy_rows heavy; /* if so */
    bool deflating;   /* if so, and with pivoting */
    deflation rule;
    const double *scales; /* S, or NULL */
    dla_factors *f;
    qr_solver solver;
    refiner refiner;
} fit;

static inline double fit_scale(const fit *p, int64_t col) {
    return p->scales ? p->scales[col] : 1;
}

/* A step that solves with op(T S), whose rows are in another order in the factors. It may spoil b. */
void dlai_fit_solve(const fit *p, dla_op op, view b, view x);

/* A step that fills in the report for the measured solution, and fails if it is singular to working
 * precision. It scales R, which spoils the factors. */
void dlai_fit_judge(fit *p);
