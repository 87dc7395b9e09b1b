/* The steps of a tour. A new operation gets a line here. */
#include "promises/everywhere/tour.h"

static void call_on_vectors(tour *t) {
    const test_problems *p = t->plan;
    dla_matrix *a = t->operands[DEFINITE];
    dla_matrix *b = t->operands[TARGET];
    STEP(t, dla_copy(t->x, t->y));
    STEP(t, dla_swap(t->x, t->y));
    STEP(t, dla_scal(p->alpha, t->y));
    STEP(t, dla_axpy(p->alpha, t->x, t->y));
    STEP(t, dla_dot(t->x, t->y, &t->out.scalar));
    STEP(t, dla_dotc(t->y, t->x, &t->out.scalar));
    STEP(t, dla_nrm2(t->y, &t->out.real));
    STEP(t, dla_asum(t->y, &t->out.real));
    STEP(t, dla_iamax(t->y, &t->out.index));
    STEP(t, dla_gemv(p->op, p->alpha, t->operands[UNSYMMETRIC], t->y, 2, t->x));
    STEP(t, dla_symv(p->part, p->alpha, a, t->x, 2, t->y));
    STEP(t, dla_hemv(p->part, p->alpha, a, t->y, 2, t->x));
    STEP(t, dla_trmv(p->part, p->op, DLA_NON_UNIT, a, t->y));
    STEP(t, dla_trsv(p->part, p->op, DLA_NON_UNIT, a, t->x));
    STEP(t, dla_ger(p->alpha, t->x, t->y, b));
    STEP(t, dla_gerc(p->alpha, t->y, t->x, b));
    STEP(t, dla_syr(p->part, p->alpha, t->x, b));
    STEP(t, dla_her(p->part, 2, t->y, b));
    STEP(t, dla_syr2(p->part, p->alpha, t->x, t->y, b));
    STEP(t, dla_her2(p->part, p->alpha, t->x, t->y, b));
}

static void call_products(tour *t) {
    const test_problems *p = t->plan;
    dla_matrix *a = t->operands[DEFINITE];
    dla_matrix *g = t->operands[UNSYMMETRIC];
    dla_matrix *b = t->operands[TARGET];
    bool turned = p->op != DLA_NO_TRANS;
    STEP(t, dla_gemm(p->op, DLA_NO_TRANS, p->alpha, g, a, 2, b));
    STEP(t, dla_gemm_using(DLA_ALGORITHM_REPLICATED, DLA_NO_TRANS, p->op, p->alpha, a, g, 2, b));
    STEP(t, dla_gemm_using(DLA_ALGORITHM_FOX, DLA_NO_TRANS, p->op, p->alpha, a, g, 2, b));
    STEP(t, dla_gemmt(p->part, p->op, DLA_TRANS, p->alpha, a, g, 2, b));
    STEP(t, dla_symm(p->side, p->part, p->alpha, a, g, 2, b));
    STEP(t, dla_hemm(p->side, p->part, p->alpha, a, g, 2, b));
    STEP(t, dla_syrk(p->part, turned ? DLA_TRANS : DLA_NO_TRANS, p->alpha, g, 2, b));
    STEP(t, dla_herk(p->part, turned ? DLA_CONJ_TRANS : DLA_NO_TRANS, 3, g, 2, b));
    STEP(t, dla_syr2k(p->part, turned ? DLA_TRANS : DLA_NO_TRANS, p->alpha, a, g, 2, b));
    STEP(t, dla_her2k(p->part, turned ? DLA_CONJ_TRANS : DLA_NO_TRANS, p->alpha, a, g, 2, b));
    STEP(t, dla_trmm(p->side, p->part, p->op, DLA_NON_UNIT, p->alpha, a, b));
    STEP(t, dla_trsm(p->side, p->part, p->op, DLA_NON_UNIT, p->alpha, a, b));
    STEP(t, dla_trtri(p->part, DLA_NON_UNIT, a));
}

static void call_norms(tour *t) {
    const test_problems *p = t->plan;
    dla_matrix *b = t->operands[TARGET];
    for (dla_norm_kind kind = DLA_NORM_ONE; kind <= DLA_NORM_MAX; kind++)
        STEP(t, dla_norm(kind, b, &t->out.real));
    STEP(t, dla_norm_symmetric(DLA_NORM_ONE, p->part, b, &t->out.real));
    STEP(t, dla_norm_hermitian(DLA_NORM_FROBENIUS, p->part, b, &t->out.real));
    STEP(t, dla_norm_triangular(DLA_NORM_INF, p->part, DLA_UNIT, b, &t->out.real));
    STEP(t, dla_row_norms(DLA_NORM_FROBENIUS, b, t->y));
    STEP(t, dla_col_norms(DLA_NORM_ONE, b, t->x));
    STEP(t, dla_row_sums(b, t->y));
    STEP(t, dla_col_means(b, t->x));
    STEP(t, dla_shift_cols(p->alpha, t->x, b));
    STEP(t, dla_trace(b, &t->out.scalar));
    STEP(t, dla_inner_product(t->operands[UNSYMMETRIC], b, &t->out.scalar));
}

static void call_helpers(tour *t) {
    const test_problems *p = t->plan;
    dla_matrix *g = t->operands[UNSYMMETRIC];
    dla_matrix *b = t->operands[TARGET];
    int64_t order[LARGEST_ORDER];
    for (int64_t i = 0; i < p->n; i++)
        order[i] = (i + 2) % p->n;
    STEP(t, dla_scale(p->alpha, b));
    STEP(t, dla_add(p->op, p->alpha, g, 2, b));
    STEP(t, dla_add_triangle(p->part, p->op, p->alpha, g, 2, b));
    STEP(t, dla_mirror_triangle(p->part, DLA_CONJ_TRANS, b));
    STEP(t, dla_keep_triangle(p->part, b));
    STEP(t, dla_scale_rows(t->y, b));
    STEP(t, dla_scale_cols(t->x, b));
    STEP(t, dla_shift_diagonal(p->alpha, b));
    STEP(t, dla_add_diagonal(p->alpha, t->x, b));
    STEP(t, dla_multiply_entries(g, b));
    STEP(t, dla_permute_rows(p->op, order, b));
    STEP(t, dla_permute_cols(p->op, order, b));
    STEP(t, dla_matrix_get_diagonal(g, t->y));
    STEP(t, dla_matrix_set_diagonal(b, t->x));
    STEP(t, dla_matrix_fill_identity(b));
    STEP(t, dla_matrix_fill_random(b, 1));
    STEP(t, dla_transpose(p->op, g, b));

    dla_scalar *array = case_memory(p->n * p->n, sizeof *array);
    int root = dla_grid_size(t->where.grid) - 1;
    STEP(t, dla_matrix_gather(g, root, array, p->n));
    STEP(t, dla_matrix_scatter(b, root, array, p->n));
    STEP(t, dla_matrix_gather_row_major(g, root, array, p->n));
    STEP(t, dla_matrix_scatter_row_major(b, root, array, p->n));
    dla_matrix *copy;
    STEP(t, dla_matrix_clone(g, DLA_C128, &copy));
    keep(copy);
    STEP(t, dla_matrix_gather_rows(t->operands[DEFINITE], order, p->n, array, p->n));
    STEP(t, dla_matrix_scatter_rows(b, order, p->n, array, p->n));
}

/* The factors of the matrix in `work`. */
static dla_factors *call_method(tour *t, dla_matrix *a, dla_method method) {
    dla_matrix *b = t->operands[TARGET];
    dla_factors *f;
    STEP(t, dla_factor(a, method, &(dla_factor_options){.triangle = t->plan->part}, &f));
    keep_factors(f);
    STEP(t, dla_solve(f, t->plan->op, b, b));
    STEP(t, dla_log_determinant(f, &t->out.real, &t->out.scalar));
    STEP(t, dla_rcond(f, DLA_NORM_ONE, 1, &t->out.real));
    return f;
}

static void call_factorizations(tour *t) {
    const test_problems *p = t->plan;
    dense general = p->start.operands[UNSYMMETRIC];
    dense definite = p->start.operands[DEFINITE];
    const dense inputs[] = {
        [DLA_LU] = general,         [DLA_CHOLESKY] = definite,   [DLA_CHOLESKY_PIVOTED] = definite,
        [DLA_LDLT] = p->symmetric,  [DLA_LDLH] = p->hermitian,   [DLA_QR] = general,
        [DLA_QR_PIVOTED] = general, [DLA_TRIANGULAR] = definite, [DLA_LQ] = general};
    for (dla_method method = DLA_LU; method <= DLA_LQ; method++) {
        store_values(t->work, inputs[method]);
        dla_factors *f = call_method(t, t->work, method);
        STEP(t, dla_inverse(f, t->operands[TARGET]));
        if (method == DLA_CHOLESKY)
            STEP(t, dla_inverse_triangle(f, t->operands[TARGET]));
        if (method == DLA_LDLH)
            STEP(t, dla_inertia(f, NULL, &t->out.index, NULL));
    }
    STEP(t, dla_linsolve(t->operands[UNSYMMETRIC], t->operands[X], t->operands[X], NULL, NULL));
}

static void call_on_bands(tour *t) {
    dense values = dense_op(DLA_NO_TRANS, t->plan->start.operands[DEFINITE]);
    EACH (values, i, j)
        AT(values, i, j) *= i <= j + 2 && j <= i + 2;
    store_values(t->work, values);
    for (dla_method method = DLA_LU; method <= DLA_CHOLESKY; method++) {
        dla_matrix *band;
        STEP(t, dla_band_from_dense(t->work, DLA_NARROWEST, DLA_NARROWEST, &band));
        keep(band);
        if (method == DLA_LU) {
            STEP(t, dla_add(DLA_NO_TRANS, 1, band, 1, band));
            STEP(t, dla_band_to_dense(band, t->operands[TARGET]));
            STEP(t, dla_gemv(t->plan->op, 1, band, t->y, 2, t->x));
            STEP(t, dla_linsolve(band, t->operands[X], t->operands[X], NULL, NULL));
        }
        call_method(t, band, method);
    }
}

static void call_on_packed(tour *t) {
    dla_matrix *g = t->operands[UNSYMMETRIC], *b = t->operands[TARGET], *packed;
    dla_triangle part = t->plan->part;
    STEP(t, dla_packed_from_dense(t->operands[DEFINITE], DLA_STRUCTURE_HERMITIAN, part, &packed));
    keep(packed);
    STEP(t, dla_herk(part, DLA_NO_TRANS, 0.125, g, 1, packed));
    STEP(t, dla_packed_to_dense(packed, b));
    STEP(t, dla_gemm(t->plan->op, DLA_NO_TRANS, 1, packed, g, 2, b));
    STEP(t, dla_norm(DLA_NORM_ONE, packed, &t->out.real));
    STEP(t, dla_linsolve(packed, t->operands[X], t->operands[X], NULL, NULL));
    dla_factors *f = call_method(t, packed, DLA_CHOLESKY);
    STEP(t, dla_cholesky_update(f, t->operands[X]));
    STEP(t, dla_cholesky_downdate(f, t->operands[X]));
    STEP(t, dla_inverse(f, b));
    dla_iterative_options options = {f, .tolerance = 200 * epsilon_of(t->plan->type)};
    STEP(t, dla_cg(t->operands[DEFINITE], t->operands[X], t->operands[X], &options, NULL));
    STEP(t, dla_gmres(t->operands[DEFINITE], t->operands[X], t->operands[X], &options, NULL));
    STEP(t, dla_linsolve(g, t->operands[X], t->operands[X], &(dla_linsolve_options){.ridge = 2}, NULL));
}

static int reciprocals(void *context, int64_t count, const double *values, dla_scalar *images) {
    (void)context;
    for (int64_t i = 0; i < count; i++)
        images[i] = 1 / values[i];
    return 0;
}

static void call_decompositions(tour *t) {
    dla_matrix *a = t->operands[DEFINITE];
    dla_matrix *g = t->operands[UNSYMMETRIC];
    dla_matrix *b = t->operands[TARGET];
    dla_eigh_options options = {.triangle = t->plan->part};
    STEP(t, dla_eigh(g, t->out.values, NULL, &options, &t->out.index));
    STEP(t, dla_eigh_generalized(DLA_FORM_AX_LBX, g, a, t->out.values, t->work, &options, NULL));
    STEP(t, dla_eigh_function(a, reciprocals, NULL, b, &options));
    STEP(t, dla_svd(b, t->out.values, NULL, NULL));
    STEP(t, dla_pseudo_inverse(g, b, NULL, &t->out.index));
    STEP(t, dla_svd_largest(b, t->plan->n / 4, t->out.values, NULL, NULL, NULL));
    STEP(t, dla_polar(t->plan->side, g, b, t->work));
    STEP(t, dla_orthogonalizer(a, t->work, &options, &t->out.index));
    STEP(t, dla_eigh_projected(g, a, t->out.values, t->work, &options, NULL));
    STEP(t, dla_congruence(t->plan->part, DLA_CONJ_TRANS, a, g, b));
    STEP(t, dla_density(g, min64(2, t->plan->n), (double[]){2, -0.5}, b));
}

/* Results are compared with one process's, so these are the ones that have no freedom. */
static void call_on_general(tour *t) {
    dla_matrix *a = t->operands[DEFINITE], *g = t->operands[UNSYMMETRIC], *b = t->operands[TARGET];
    int selected[LARGEST_ORDER] = {0, 1};
    STEP(t, dla_asymmetry(DLA_TRANS, g, &t->out.real));
    STEP(t, dla_schur(g, t->work, NULL, NULL, &(dla_schur_options){.region = DLA_OUTSIDE_UNIT_CIRCLE},
                      &t->out.index));
    STEP(t, dla_schur_reorder(t->work, NULL, selected, NULL, NULL));
    STEP(t, dla_qz(g, a, NULL, NULL, NULL, t->work, NULL, NULL, NULL, NULL));
    STEP(t, dla_eig(a, NULL, NULL, type_is_complex(t->plan->type) ? t->work : NULL, t->out.values, NULL));
    STEP(t, dla_eig_generalized(g, a, NULL, NULL, NULL, NULL, (double[LARGEST_ORDER]){0}, NULL));
    STEP(t, dla_sqrtm(a, b));
    STEP(t, dla_logm(a, b));
    STEP(t, dla_expm(b, b));
    STEP(t, dla_sylvester(DLA_CONTINUOUS, a, a, g, b));
    STEP(t, dla_lyapunov(DLA_DISCRETE, a, g, b));
}

static void call_on_files(tour *t) {
    for (int i = 0; i < 2; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.%s", t->records ? world_rank() : -1, i ? "npy" : "mtx");
        const char *path = temporary_path(name);
        dla_matrix *loaded;
        STEP(t, dla_matrix_write(t->operands[UNSYMMETRIC], path, NULL));
        STEP(t, dla_matrix_read(t->where.grid, path, t->plan->type, &t->where.layout, &loaded));
        keep(loaded);
        STEP(t, dla_redistribute(loaded, t->operands[TARGET]));
    }
}

void call_every_operation(tour *t) {
    call_on_vectors(t);
    call_products(t);
    call_norms(t);
    call_helpers(t);
    call_factorizations(t);
    call_on_bands(t);
    call_on_packed(t);
    call_decompositions(t);
    call_on_general(t);
    call_on_files(t);
}
