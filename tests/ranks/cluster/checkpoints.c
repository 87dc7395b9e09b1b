#include "core/settings.h"
#include "support/files.h"
#include "support/systems.h"

#include <string.h>
#include <unistd.h>

typedef struct impatience {
    double limit;
    bool asked;
} impatience;

static int cancel_past_limit(void *context, const char *task, double fraction) {
    impatience *user = context;
    bool cancels = strcmp(task, "factor") == 0 && fraction >= user->limit && fraction < 1;
    user->asked = user->asked || cancels;
    return cancels;
}

/* One rank alone has the callback. */
static impatience *cancel_at(double fraction) {
    impatience *user = case_memory(1, sizeof *user);
    user->limit = fraction;
    dla_set_progress(draw(0, world_size() - 1) == world_rank() ? cancel_past_limit : NULL, user);
    return user;
}

static bool was_asked(const impatience *user) {
    int32_t asked = user->asked;
    dla_set_progress(NULL, NULL);
    OK(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_I32, &asked, 1));
    return asked;
}

static const char *fresh_path(void) {
    const char *path = temporary_path("checkpoint");
    if (world_rank() == 0)
        unlink(path);
    return path;
}

typedef struct problem {
    dla_type type;
    dla_method method;
    dla_factor_options options;
    dense a;
    double scale;
} problem;

/* Huge entries make LDL and QR scale the matrix, and a pause must remember by how much. */
static problem draw_problem(void) {
    const dla_method methods[] = {DLA_LU, DLA_CHOLESKY, DLA_LDLT, DLA_LDLH, DLA_QR};
    problem p = {.type = draw_type(), .method = methods[draw(0, 4)]};
    p.options.triangle = draw_triangle();
    int64_t n = draw_size(70);
    p.a = p.method == DLA_LU || p.method == DLA_QR ? dense_random(p.type, draw(0, 3) ? n : draw_size(70), n)
                                                   : dense_for(p.method, 0, p.type, n);
    p.scale = p.method > DLA_CHOLESKY && draw(0, 1)
                  ? ldexp(1, ilogb(type_largest(p.type)) - (p.method == DLA_QR ? 4 : 10))
                  : 1;
    return p;
}

/* The unused triangle holds something else in each run, and must keep it. */
static dense with_other_triangle(const problem *p, dense a, dla_scalar outside) {
    return p->method == DLA_LU || p->method == DLA_QR ? a : dense_triangle(a, p->options.triangle, outside);
}

static void check_lu_product(const problem *p, dense packed, const dla_factors *factors) {
    int64_t steps = min64(packed.rows, packed.cols);
    int64_t *pivots = case_memory(steps, sizeof *pivots);
    OK(dla_factors_pivots(factors, pivots));
    dense l = dense_triangle(dense_part(packed, 0, 0, packed.rows, steps), DLA_LOWER, 0);
    for (int64_t i = 0; i < steps; i++)
        AT(l, i, i) = 1;
    dense product =
        dense_product(l, dense_triangle(dense_part(packed, 0, 0, steps, packed.cols), DLA_UPPER, 0));
    for (int64_t i = steps - 1; i >= 0; i--) {
        for (int64_t j = 0; j < packed.cols; j++) {
            dla_scalar held = AT(product, i, j);
            AT(product, i, j) = AT(product, pivots[i], j);
            AT(product, pivots[i], j) = held;
        }
    }
    CHECK_BELOW(scaled_error(p->type, product, p->a, dense_norm(p->a) * (double)packed.cols), THRESHOLD);
}

static void check_qr_product(const problem *p, dense packed, const dla_factors *factors) {
    dla_matrix *r =
        place(NULL, p->type, dense_sum(1 / p->scale, dense_triangle(packed, DLA_UPPER, 0), 0, p->a));
    OK(dla_qr_apply_q(factors, DLA_LEFT, DLA_NO_TRANS, r));
    CHECK_BELOW(scaled_error(p->type, values_of(r), p->a, dense_norm(p->a) * (double)packed.rows), THRESHOLD);
}

static void check_solution(const problem *p, const dla_factors *factors) {
    dense b = dense_random(p->type, p->a.rows, 1);
    dla_matrix *x = place(NULL, p->type, dense_sum(p->scale, b, 0, b));
    OK(dla_solve(factors, DLA_NO_TRANS, x, x));
    CHECK_BELOW(solve_residual(p->type, p->a, values_of(x), b), THRESHOLD);
}

TEST(checkpoints, resume_on_other_grids_until_done) {
    SWEEP (40) {
        problem p = draw_problem();
        const char *path = fresh_path();
        int64_t done = 0;
        for (int run = 0;; run++) {
            dla_matrix *a =
                place(draw_grid(), p.type, with_other_triangle(&p, dense_sum(p.scale, p.a, 0, p.a), run));
            const impatience *user = cancel_at(run < 2 ? (double)draw(0, 9) / 10 : 1);
            dla_factors *factors;
            int64_t resumed_from = -1;
            dla_status status = dla_factor_resumable(a, p.method, &p.options, path, draw(0, 3) ? 1e9 : 0,
                                                     &resumed_from, &factors);
            CHECK(resumed_from == done);
            done = dla_error_col();
            if (was_asked(user)) {
                FAILS(status, DLA_ERR_CANCELLED, "cancelled after");
                CHECK(!factors && done >= resumed_from);
                continue;
            }
            OK(status);
            dense packed = values_of(a);
            keep_factors(factors);
            CHECK(dense_equal(packed, with_other_triangle(&p, packed, run)));
            if (p.method == DLA_LU)
                check_lu_product(&p, packed, factors);
            else if (p.method == DLA_QR)
                check_qr_product(&p, packed, factors);
            else
                check_solution(&p, factors);
            break;
        }
    }
}

BRIEF_TEST(checkpoints, cancelling_stops_soon_and_pausing_keeps_the_bits) {
    enum { N = 120 };
    dla_layout layout = {.block_rows = 4, .block_cols = 4};
    dense values = dense_definite(DLA_F64, N);
    dlai_tuning.smallest_block = dlai_tuning.factor_panel = 4;
    for (dla_method method = DLA_LU; method <= DLA_CHOLESKY; method++) {
        dla_factors *factors;
        cancel_at(0.3); /* at 14 columns */
        FAILS(dla_factor(lay(dla_world(), DLA_F64, &layout, values), method, NULL, &factors),
              DLA_ERR_CANCELLED, "of 120 columns");
        CHECK(!factors && dla_error_col() >= 14 && dla_error_col() <= 16 + 4 * (world_size() + 1));
        dla_matrix *kept = lay(dla_world(), DLA_F64, &layout, values);
        FAILS(dla_factor(kept, DLA_CHOLESKY, &(dla_factor_options){.restore = 1}, &factors),
              DLA_ERR_CANCELLED, "cancelled");
        CHECK(dense_equal(values_of(kept), values));
        dla_matrix *b = lay(dla_world(), DLA_F64, NULL, dense_constant(N, 1, 1));
        FAILS(dla_linsolve(lay(dla_world(), DLA_F64, &layout, values), b, b,
                           &(dla_linsolve_options){.method = method, .mixed_precision = 1}, NULL),
              DLA_ERR_CANCELLED, "cancelled");
        dla_set_progress(NULL, NULL);

        dense results[2];
        for (int often = 0; often < 2; often++) {
            dla_matrix *a = lay(dla_world(), DLA_F64, &layout, values);
            OK(dla_factor_resumable(a, method, NULL, fresh_path(), often ? 0 : INFINITY, NULL, &factors));
            dla_factors_destroy(factors);
            CHECK((access(temporary_path("checkpoint"), F_OK) == 0) == often);
            results[often] = values_of(a);
        }
        CHECK(dense_equal(results[0], results[1]));
    }
}

static void check_refused(dense values, dla_method method, const char *path, dla_status status,
                          const char *words) {
    dla_matrix *a = place(NULL, DLA_F64, values);
    dla_factors *factors;
    FAILS(dla_factor_resumable(a, method, NULL, path, 0, NULL, &factors), status, words);
    CHECK(!factors && dense_equal(values_of(a), values));
}

BRIEF_TEST(checkpoints, refusals) {
    dense values = dense_definite(DLA_F64, 80);
    dla_matrix *a = lay(dla_world(), DLA_F64, NULL, values);
    const char *path = fresh_path();
    dla_factors *factors;
    FAILS(dla_factor_resumable(a, DLA_LU, NULL, path, NAN, NULL, &factors), DLA_ERR_ARGUMENT, "interval");
    FAILS(dla_factor_resumable(a, DLA_CHOLESKY, &(dla_factor_options){.restore = 1}, path, 1, NULL, &factors),
          DLA_ERR_ARGUMENT, "restore");
    OK(dla_factor_resumable(a, DLA_LU, NULL, path, 0, NULL, &factors));
    OK(dla_factors_save(keep_factors(factors), temporary_path("factors")));

    dense other = dense_part(values, 0, 0, 80, 80);
    AT(other, 79, 3) = nextafter(creal(AT(other, 79, 3)), 100);
    check_refused(other, DLA_LU, path, DLA_ERR_ARGUMENT, "another matrix of the same size");
    check_refused(dense_identity(5), DLA_LU, path, DLA_ERR_ARGUMENT, "which is 80 x 80");
    check_refused(values, DLA_CHOLESKY, path, DLA_ERR_ARGUMENT, "method");
    check_refused(values, DLA_QR_PIVOTED, path, DLA_ERR_UNSUPPORTED, "can write checkpoints");
    check_refused(values, DLA_LU, NULL, DLA_ERR_ARGUMENT, "path");
    check_refused(values, DLA_LU, temporary_path("missing/file"), DLA_ERR_IO, "No such file");
    check_refused(values, DLA_LU, "/dev/null", DLA_ERR_IO, "regular file");
    check_refused(values, DLA_LU, temporary_path("factors"), DLA_ERR_FORMAT, "not a checkpoint");
    check_refused(values, DLA_LU, temporary_file("notes", "my notes", 8), DLA_ERR_FORMAT,
                  "not a file of factors");

    a = lay(dla_world(), DLA_F64, NULL, values);
    SURVIVES_ALLOCATION_FAILURES(dla_factor_resumable(a, DLA_LU, NULL, path, 1e9, NULL, &factors));
    check_factors_solve(values, keep_factors(factors), DLA_F64, DLA_NO_TRANS, 1);
}

static void check_resumes(dense values, dla_method first, dla_method expected) {
    dense b = dense_product(values, dense_random(DLA_F64, values.cols, 2));
    const char *path = fresh_path();
    for (int run = 0; run < 2; run++) {
        dla_matrix *x = lay(dla_world(), DLA_F64, NULL, dense_constant(values.cols, 2, 0));
        dla_report report;
        int64_t resumed_from;
        OK(dla_linsolve_resumable(lay(dla_world(), DLA_F64, NULL, values), lay(dla_world(), DLA_F64, NULL, b),
                                  x, &(dla_linsolve_options){run ? 0 : first, .no_equilibration = first != 0},
                                  path, 0, &resumed_from, &report));
        CHECK(report.method == expected && (run ? resumed_from >= 64 : resumed_from == 0));
        CHECK_BELOW(solve_residual(DLA_F64, values, values_of(x), b), THRESHOLD);
    }
}

/* The first matrix looks definite, so the first run tries Cholesky before LDL. Version 1 wrote LU's
 * checkpoints for both. Wilkinson's matrix makes LU give way to QR. */
BRIEF_TEST(checkpoints, linsolve_resumes_its_second_choice) {
    dense values = dense_definite(DLA_F64, 100), growing = dense_identity(100);
    AT(values, 99, 98) = AT(values, 98, 99) = 10 * (AT(values, 99, 99) + AT(values, 98, 98));
    for (int i = 0; i < 2; i++, AT(values, 0, 0) *= -1) {
        check_resumes(values, 0, DLA_LDLT);
        check_resumes(values, DLA_LU, DLA_LU);
    }
    check_resumes(dense_random(DLA_F64, 140, 100), 0, DLA_QR);
    EACH (growing, i, j)
        AT(growing, i, j) = j == 99 ? 1 + 0.01 * (double)(i % 7) : i > j ? -1 : i == j;
    check_resumes(growing, 0, DLA_QR);
}

typedef struct full_disk {
    double from, until; /* fractions of the work */
    bool cancels;
    int warnings;
} full_disk;

static int fill_disk(void *context, const char *task, double fraction) {
    full_disk *disk = context;
    if (strcmp(task, "factor") == 0)
        limit_file_size(fraction >= disk->from && fraction < disk->until ? 1000 : 0);
    disk->warnings += strcmp(task, "warning") == 0 && strstr(dla_file_warning(), "too large");
    return disk->cancels && disk->warnings > 0;
}

BRIEF_TEST(checkpoints, failed_write_does_not_end_the_work) {
    enum { N = 160 };
    dense values = dense_definite(DLA_F64, N);
    dla_layout layout = {.block_rows = 8, .block_cols = 8};
    const full_disk disks[] = {
        {0.7, 0.9, .cancels = false}, {0.7, 2, .cancels = false}, {0.7, 2, .cancels = true}};
    for (int trial = 0; trial < 6; trial++) {
        dla_method method = trial % 2 ? DLA_LU : DLA_CHOLESKY;
        full_disk disk = disks[trial / 2];
        const char *path = fresh_path();
        dla_factors *factors;
        dla_set_progress(fill_disk, &disk);
        dla_status status = dla_factor_resumable(lay(dla_world(), DLA_F64, &layout, values), method, NULL,
                                                 path, 0, NULL, &factors);
        dla_set_progress(NULL, NULL);
        limit_file_size(0);
        CHECK(disk.warnings > 0 && strstr(dla_file_warning(), "was not saved") && !has_leftover_files());
        if (disk.cancels) {
            FAILS(status, DLA_ERR_CANCELLED, "could not be saved");
        } else {
            OK(status);
            check_factors_solve(values, keep_factors(factors), DLA_F64, DLA_NO_TRANS, 1);
        }
        int64_t done;
        OK(dla_factor_resumable(lay(dla_world(), DLA_F64, NULL, values), method, NULL, path, 1e9, &done,
                                &factors));
        CHECK(done > 0 && (done > N / 2) == (disk.until < 1) && !*dla_file_warning());
        check_factors_solve(values, keep_factors(factors), DLA_F64, DLA_NO_TRANS, 1);
    }
}
