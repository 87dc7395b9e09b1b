/* Eigenvalues and singular values. */
#include "lapack/drivers.h"

#include <complex.h>

/* The caller's array of real results, and room for them as the C functions give them. */
typedef struct real_values {
    void *array;
    double *found;
    int count;
} real_values;

static real_values take_values(routine *r, int position, const void *passed, int count) {
    return (real_values){dlaf_result_list(r, position, passed, dlaf_real_type(r->type), count),
                         dlaf_temporary(&r->twin, r->is_query ? 0 : count, sizeof(double)), count};
}

static void return_values(const routine *r, real_values values) {
    for (int i = 0; routine_ok(r) && i < values.count; i++)
        dlaf_set_element(dlaf_real_type(r->type), values.array, i, values.found[i]);
}

/* NULL if the array is not wanted, and so not referenced. */
static operand *take_vectors(routine *r, int position, bool wanted, columns passed, int rows, int cols) {
    if (!wanted && passed.ld < 1)
        dlaf_refuse(r, position + 1, "is below 1");
    operand *x = wanted ? dlaf_operand(r, position, passed.array, rows, cols, passed.ld, true) : NULL;
    if (x)
        x->read_rows = 0;
    return x;
}

static dla_matrix *matrix_of(const operand *x) {
    return x ? x->matrix : NULL;
}

static bool asks_for_lengths(rooms work) {
    return work.entries.length == -1 || work.reals.length == -1 || work.integers.length == -1;
}

static void take_rooms(routine *r, int position, rooms work) {
    dlaf_workspace(r, position, work.entries.array, r->type, work.entries.length);
    if (!routine_is_real(r))
        dlaf_workspace(r, position + 2, work.reals.array, dlaf_real_type(r->type), work.reals.length);
    dlaf_workspace(r, position + (routine_is_real(r) ? 2 : 4), work.integers.array, DLA_I32,
                   work.integers.length);
}

/* With the factors of B, if there is one. The vectors fill both triangles. */
static void solve_hermitian(routine *r, int itype, operand *a, const dla_factors *b, real_values values) {
    dla_eigh_options options = {.triangle = a->triangle};
    dla_matrix *vectors = a->written ? a->matrix : NULL;
    if (dlaf_step_on(
            r, a,
            b ? dla_eigh_factored((dla_eigh_form)itype, a->matrix, b, values.found, vectors, &options, NULL)
              : dla_eigh(a->matrix, values.found, vectors, &options, NULL)))
        a->triangle = 0;
    return_values(r, values);
}

void dlaf_heevd(routine *r, const char *jobz, const char *uplo, int n, columns a, void *w, rooms work) {
    bool wants_vectors = dlaf_check_letter(r, 1, jobz, "NV");
    dla_triangle triangle = dlaf_check_triangle(r, 2, uplo);
    dlaf_check_size(r, 3, n);
    r->is_query = asks_for_lengths(work);
    operand *matrix = dlaf_operand(r, 4, a.array, n, n, a.ld, wants_vectors);
    read_as_hermitian(r, matrix, triangle);
    real_values values = take_values(r, 6, w, n);
    take_rooms(r, 7, work);
    if (dlaf_open(r))
        solve_hermitian(r, 0, matrix, NULL, values);
}

void dlaf_hegvd(routine *r, int itype, const char *jobz, const char *uplo, int n, columns a, columns b,
                void *w, rooms work) {
    if (itype < 1 || itype > 3)
        dlaf_refuse(r, 1, "is not 1, 2 or 3");
    bool wants_vectors = dlaf_check_letter(r, 2, jobz, "NV");
    dla_factor_options options = {.triangle = dlaf_check_triangle(r, 3, uplo)};
    dlaf_check_size(r, 4, n);
    r->is_query = asks_for_lengths(work);
    operand *matrix = dlaf_operand(r, 5, a.array, n, n, a.ld, wants_vectors);
    operand *definite = dlaf_operand(r, 7, b.array, n, n, b.ld, true);
    read_as_hermitian(r, matrix, options.triangle);
    read_as_hermitian(r, definite, options.triangle);
    real_values values = take_values(r, 9, w, n);
    take_rooms(r, 10, work);
    if (!dlaf_open(r) || !dlaf_check_finite(r, matrix))
        return;
    dla_factors *cholesky = NULL;
    if (dlaf_step_on(r, definite, dla_factor(definite->matrix, DLA_CHOLESKY, &options, &cholesky)))
        solve_hermitian(r, itype, matrix, cholesky, values);
    else if (r->info > 0)
        r->info += n;
    dla_factors_destroy(cholesky);
}

enum svd_job { NO_VECTORS, ALL_VECTORS, SOME_VECTORS, OVER_A };

/* Vectors that take A's place may fill only a part of it. */
static void decompose_over(routine *r, const operand *a, bool is_u, double *values, dla_matrix *other) {
    int k = a->rows < a->cols ? a->rows : a->cols;
    int rows = is_u ? a->rows : k, cols = is_u ? k : a->cols;
    dla_matrix *vectors = NULL, *part = NULL;
    if (dlaf_step(r, dla_matrix_create(r->grid, r->type, rows, cols, NULL, &vectors)) &&
        dlaf_step_on(r, a, dla_svd(a->matrix, values, is_u ? vectors : other, is_u ? other : vectors))) {
        dlaf_step(r, dla_matrix_view(a->matrix, 0, 0, rows, cols, &part));
        dlaf_step(r, dla_redistribute(vectors, part));
    }
    dla_matrix_destroy(part);
    dla_matrix_destroy(vectors);
}

void dlaf_gesvd(routine *r, const char *jobu, const char *jobvt, int m, int n, columns a, void *s, columns u,
                columns vt, room work) {
    int for_u = dlaf_check_letter(r, 1, jobu, "NASO");
    int for_vt = dlaf_check_letter(r, 2, jobvt, for_u == OVER_A ? "NAS" : "NASO");
    dlaf_check_size(r, 3, m);
    dlaf_check_size(r, 4, n);
    r->is_query = work.length == -1;
    int k = m < n ? m : n;
    operand *matrix = dlaf_operand(r, 5, a.array, m, n, a.ld, for_u == OVER_A || for_vt == OVER_A);
    real_values values = take_values(r, 7, s, k);
    operand *left =
        take_vectors(r, 8, for_u == ALL_VECTORS || for_u == SOME_VECTORS, u, m, for_u == ALL_VECTORS ? m : k);
    operand *right = take_vectors(r, 10, for_vt == ALL_VECTORS || for_vt == SOME_VECTORS, vt,
                                  for_vt == ALL_VECTORS ? n : k, n);
    dlaf_workspace(r, 12, work.array, r->type, work.length);
    if (!dlaf_open(r))
        return;
    if (matrix->written)
        decompose_over(r, matrix, for_u == OVER_A, values.found, matrix_of(left ? left : right));
    else
        dlaf_step_on(r, matrix, dla_svd(matrix->matrix, values.found, matrix_of(left), matrix_of(right)));
    return_values(r, values);
}

/* For a real matrix, LAPACK has each eigenvalue above the axis directly before its conjugate, and the real
 * and the imaginary part of its vector in those two columns. `order` gets the place of each among the sorted
 * values. */
static void pair_conjugates(const dla_scalar *values, int n, int64_t *order) {
    int next = 0, below = 0;
    for (int i = 0; i < n; i++) {
        if (cimag(values[i]) >= 0)
            order[next++] = i;
        if (cimag(values[i]) > 0) {
            while (cimag(values[below]) >= 0)
                below++;
            order[next++] = below++;
        }
    }
}

/* The matrices have one layout. */
static void copy_part(dla_matrix *x, bool imaginary, const dla_scalar *values, const int64_t *order,
                      dla_matrix *parts) {
    dla_local from, to;
    if (dla_matrix_local(x, &from) != DLA_OK || dla_matrix_local(parts, &to) != DLA_OK)
        return;
    dla_type type = dla_matrix_type(parts);
    for (int64_t j = 0; j < to.cols; j++)
        if ((cimag(values[order[dla_matrix_global_col(parts, j)]]) < 0) == imaginary)
            for (int64_t i = 0; i < to.rows; i++)
                dlaf_set_element(type, to.data, i + j * to.ld,
                                 dlaf_element(type, from.data, 2 * (i + j * from.ld) + imaginary));
}

/* `order` is followed by room for as many entries. */
static void split_vectors(routine *r, dla_matrix *x, const dla_scalar *values, int64_t *order,
                          const operand *into) {
    int64_t *partner = order + into->cols;
    for (int j = 0; j < into->cols; j++)
        partner[j] = j + (cimag(values[order[j]]) > 0) - (cimag(values[order[j]]) < 0);
    dla_matrix *parts = NULL;
    if (dlaf_step(r, dla_matrix_create_like(x, r->type, &parts)) &&
        dlaf_step(r, dla_permute_cols(DLA_NO_TRANS, order, x)))
        copy_part(x, false, values, order, parts);
    if (routine_ok(r) && dlaf_step(r, dla_permute_cols(DLA_NO_TRANS, partner, x))) {
        copy_part(x, true, values, order, parts);
        dlaf_step(r, dla_redistribute(parts, into->matrix));
    }
    dla_matrix_destroy(parts);
}

static void solve_real(routine *r, const operand *a, dla_scalar *values, int64_t *order,
                       operand *const wanted[2]) {
    dla_matrix *vectors[2] = {NULL, NULL};
    for (int side = 0; side < 2 && routine_ok(r); side++)
        if (wanted[side])
            dlaf_step(r, dla_matrix_create(r->grid, r->type == DLA_F32 ? DLA_C64 : DLA_C128, a->rows, a->rows,
                                           NULL, &vectors[side]));
    if (routine_ok(r) && dlaf_step_on(r, a, dla_eig(a->matrix, values, vectors[0], vectors[1], NULL, NULL)))
        pair_conjugates(values, a->rows, order);
    for (int side = 0; side < 2; side++) {
        if (wanted[side] && routine_ok(r))
            split_vectors(r, vectors[side], values, order, wanted[side]);
        dla_matrix_destroy(vectors[side]);
    }
}

void dlaf_geev(routine *r, const char *jobvl, const char *jobvr, int n, columns a, void *w, void *wi,
               columns vl, columns vr, room work) {
    bool wants_left = dlaf_check_letter(r, 1, jobvl, "NV");
    bool wants_right = dlaf_check_letter(r, 2, jobvr, "NV");
    dlaf_check_size(r, 3, n);
    r->is_query = work.length == -1;
    bool is_real = routine_is_real(r);
    operand *matrix = dlaf_operand(r, 4, a.array, n, n, a.ld, false);
    w = dlaf_result_list(r, 6, w, r->type, n);
    wi = is_real ? dlaf_result_list(r, 7, wi, r->type, n) : NULL;
    operand *wanted[2];
    wanted[0] = take_vectors(r, 7 + is_real, wants_left, vl, n, n);
    wanted[1] = take_vectors(r, 9 + is_real, wants_right, vr, n, n);
    dlaf_workspace(r, 11 + is_real, work.array, r->type, work.length);
    dla_scalar *values = dlaf_temporary(&r->twin, r->is_query ? 0 : n, sizeof *values);
    int64_t *order = dlaf_temporary(&r->twin, r->is_query ? 0 : n, 2 * sizeof *order);
    if (!dlaf_open(r))
        return;
    if (is_real)
        solve_real(r, matrix, values, order, wanted);
    else
        dlaf_step_on(r, matrix,
                     dla_eig(matrix->matrix, values, matrix_of(wanted[0]), matrix_of(wanted[1]), NULL, NULL));
    for (int j = 0; routine_ok(r) && j < n; j++) {
        dla_scalar value = !is_real                      ? values[j]
                           : cimag(values[order[j]]) < 0 ? conj(values[order[j - 1]])
                                                         : values[order[j]];
        dlaf_set_element(r->type, w, j, value);
        if (is_real)
            dlaf_set_element(r->type, wi, j, cimag(value));
    }
}
