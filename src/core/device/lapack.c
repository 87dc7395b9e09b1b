/* LAPACK's routines for a whole mirrored matrix. */
#include "core/device/lapack.h"

#include "core/block/scans.h"
#include "core/device/launch.h"
#include "core/meter.h"

/* For `info`, and then a pivot, a value or a tau for each column. */
static int64_t lists_bytes(block a) {
    return DEVICE_ALIGNMENT + round_up(min64(a.rows, a.cols) * type_size(DLA_C128), DEVICE_ALIGNMENT);
}

bool dlai_solver_bytes(solver_job job, int64_t bytes[2]) {
    bool is_taken = DEVICE(measure, &job, bytes);
    for (int i = 0; i < 2; i++)
        bytes[i] += lists_bytes(job.a);
    return is_taken;
}

/* A job, and the host's copy of its list. */
typedef struct solving {
    solver_job job;
    launch l;
    block list;
} solving;

/* Takes the workspace and the operands, unless the job cannot run. */
static bool begin(solving *s, solver_job job, dla_type listed) {
    if (!works_on_device())
        return false;
    block work = dlai_session->work, host_work = dlai_session->host_work;
    dlai_session->work = (block){0};
    block *operands[] = {&job.a, &job.b, &job.vh};
    if (!work.data || !is_mirrored_block(job.a) || !dlai_fits_device(job.b) || !dlai_fits_device(job.vh))
        return false;
    int64_t bytes[2], lists = lists_bytes(job.a);
    if (!dlai_solver_bytes(job, bytes) || bytes[0] > work.rows || bytes[1] > host_work.rows)
        return false;
    *s = (solving){
        .list = block_packed(listed, host_work.data + DEVICE_ALIGNMENT, min64(job.a.rows, job.a.cols), 1)};
    bool solves = job.routine == SOLVER_GETRS;
    for (int i = 0; i < 3; i++)
        if (!block_is_empty(*operands[i]))
            *operands[i] = dlai_launch_take(&s->l, (staging)i, *operands[i],
                                            i == 0 ? (solves ? TO_READ : TO_UPDATE)
                                                   : (solves ? TO_UPDATE : TO_OVERWRITE));
    job.info = (int *)(void *)work.data;
    job.list = work.data + DEVICE_ALIGNMENT;
    job.work = block_rows(work, lists, bytes[0]);
    job.host_work = block_rows(host_work, lists, bytes[1]);
    s->job = job;
    return true;
}

static block list_on_device(const solving *s) {
    return block_packed(s->list.type, s->job.list, s->list.rows, 1);
}

/* Returns LAPACK's info, and fetches any list. After the device's error both are zero. */
static int32_t run(solving *s, double flops, bool has_list) {
    int32_t info = 0;
    DEVICE(solve, &s->job);
    dlai_launch_end(&s->l);
    dlai_count_device_flops(s->job.a.type, flops);
    dlai_download(COMPUTING, block_of_indices(s->job.info, 1), block_of_indices(&info, 1));
    if (has_list) {
        dlai_block_fill(block_packed(DLA_F32, s->list.data, block_bytes(s->list) / 4, 1), 0);
        dlai_download(COMPUTING, list_on_device(s), s->list);
    }
    dlai_await_downloads();
    return info;
}

bool dlai_device_getrf(block a, int32_t *pivots) {
    solving s;
    if (!begin(&s, (solver_job){SOLVER_GETRF, .a = a}, DLA_I64))
        return false;
    run(&s, elimination_flops(a.rows, a.cols), true);
    const int64_t *found = records_in(s.list);
    for (int64_t i = 0; i < s.list.rows; i++)
        pivots[i] = (int32_t)min64(a.rows, max64(i + 1, found[i]));
    return true;
}

bool dlai_device_getrs(dla_op op, block a, const int32_t *pivots, block b) {
    solving s;
    if (block_is_empty(b) || !begin(&s, (solver_job){SOLVER_GETRS, a, b, .op = op}, DLA_I64))
        return block_is_empty(b);
    int64_t *wide = records_in(s.list);
    for (int64_t i = 0; i < s.list.rows; i++)
        wide[i] = pivots[i];
    dlai_upload(COMPUTING, s.list, list_on_device(&s));
    run(&s, products(b, a.rows), false);
    return true;
}

bool dlai_device_potrf(block l, int64_t *failed) {
    solving s;
    if (!begin(&s, (solver_job){SOLVER_POTRF, block_stored(l), .lower = !l.transposed}, l.type))
        return false;
    *failed = run(&s, elimination_flops(l.rows, l.rows) / 2, false) - 1;
    block diagonal = block_diagonal(l);
    for (int64_t i = 0; i < (*failed < 0 ? l.rows : *failed); i++) /* it may overlook NaN */
        *failed = scalar_is_finite(dlai_block_get(diagonal, i, 0)) ? *failed : i;
    return true;
}

/* Unlike LAPACK, the solver does not promise to scale the squares that it sums. A column's diagonal entry
 * mostly shows that it is large enough. */
static bool has_safe_squares(block a) {
    double high = type_is_single(a.type) ? 0x1p45 : 0x1p450,
           low = type_is_single(a.type) ? 0x1p-39 : 0x1p-450;
    if (dlai_block_find_outlier(a, 0, 0, high) < a.cols)
        return false;
    block diagonal = block_diagonal(a), top = block_rows(a, 0, 1);
    for (int64_t j = 0; j < a.cols; j++) {
        double size =
            scalar_size(j < diagonal.rows ? dlai_block_get(diagonal, j, 0) : dlai_block_get(top, 0, j));
        size = size < low ? dlai_block_largest_part(column_at(a, j)) : size;
        if (size > 0 && size < low)
            return false;
    }
    return true;
}

bool dlai_device_geqrf(block a, block tau) {
    solving s;
    if (!works_on_device() || !has_safe_squares(a) || !begin(&s, (solver_job){SOLVER_GEQRF, .a = a}, a.type))
        return false;
    run(&s, 2 * elimination_flops(a.rows, a.cols), true);
    block_copy(s.list, block_rows(tau, 0, s.list.rows));
    return true;
}

static int exponent_of(const solver_job *job) {
    double largest = 0;
    bool is_triangle = job->routine == SOLVER_HEEVD;
    for (int64_t j = 0; j < job->a.cols; j++)
        largest =
            fmax(largest,
                 dlai_block_largest_part(block_rows(column_at(job->a, j), is_triangle && job->lower ? j : 0,
                                                    is_triangle && !job->lower ? j + 1 : job->a.rows)));
    return largest >= type_smallest(job->a.type) ? ilogb(largest) : 0;
}

/* Nor does it promise to scale the matrix, or to notice that it has failed. */
static bool find_values(solver_job job, double flops, double *values, bool *converged) {
    solving s;
    int exponent = works_on_device() ? exponent_of(&job) : 0;
    if (!begin(&s, job, real_type_of(job.a.type)))
        return false;
    block reals = block_as_reals(s.job.a);
    DEVICE(add, ldexp(1, -exponent), reals, 0, reals, reals);
    *converged = run(&s, flops, true) == 0;
    double sign = job.routine == SOLVER_HEEVD ? 1 : -1;
    for (int64_t i = 0; i < s.list.rows; i++) {
        values[i] = ldexp(creal(dlai_block_get(s.list, i, 0)), exponent);
        *converged = *converged && isfinite(values[i]) && (i == 0 || sign * (values[i] - values[i - 1]) >= 0);
    }
    return true;
}

bool dlai_device_heevd(bool lower, bool vectors, block a, double *values, bool *converged) {
    return find_values((solver_job){SOLVER_HEEVD, a, .lower = lower, .vectors = vectors},
                       (vectors ? 14 : 4) * pow((double)a.rows, 3) / 3, values, converged);
}

bool dlai_device_gesdd(block a, double *values, block u, block vh, bool *converged) {
    bool vectors = !block_is_empty(u);
    return a.rows >= a.cols &&
           find_values((solver_job){SOLVER_GESVD, a, u, vh, .vectors = vectors},
                       (vectors ? 14 : 4) * elimination_flops(a.rows, a.cols), values, converged);
}
