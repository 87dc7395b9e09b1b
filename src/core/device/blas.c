/* The level 3 BLAS. Operands that are too large for a stage are halved. */
#include "core/device/blas.h"

#include "core/block/scans.h"
#include "core/settings.h"

void dlai_multiply_on_device(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    if (c.transposed) {
        dlai_multiply_on_device(alpha, block_transpose(b), block_transpose(a), beta, block_transpose(c));
        return;
    }
    bool cuts[] = {!dlai_fits_device(c), !dlai_fits_as_operand(a), !dlai_fits_as_operand(b)};
    int64_t m = c.rows * (cuts[0] || cuts[1]), n = c.cols * (cuts[0] || (cuts[2] && !cuts[1])),
            k = a.cols * (!cuts[0] && (cuts[1] || cuts[2]));
    if (m > 0 && m >= max64(n, k)) {
        dlai_multiply_on_device(alpha, block_rows(a, 0, m / 2), b, beta, block_rows(c, 0, m / 2));
        dlai_multiply_on_device(alpha, block_rows(a, m / 2, m), b, beta, block_rows(c, m / 2, m));
    } else if (n > 0 && n >= k) {
        dlai_multiply_on_device(alpha, a, block_cols(b, 0, n / 2), beta, block_cols(c, 0, n / 2));
        dlai_multiply_on_device(alpha, a, block_cols(b, n / 2, n), beta, block_cols(c, n / 2, n));
    } else if (k > 0) {
        dlai_multiply_on_device(alpha, block_cols(a, 0, k / 2), block_rows(b, 0, k / 2), beta, c);
        dlai_multiply_on_device(alpha, block_cols(a, k / 2, k), block_rows(b, k / 2, k), 1, c);
    } else {
        launch l = {0};
        a = dlai_launch_operand(&l, STAGE_A, a);
        b = dlai_launch_operand(&l, STAGE_B, b);
        c = dlai_launch_take(&l, STAGE_C, c, beta == 0 ? TO_OVERWRITE : TO_UPDATE);
        DEVICE(gemm, alpha, a, b, beta, c);
        dlai_launch_end(&l);
        dlai_count_device_flops(c.type, products(c, a.cols));
    }
}

static bool suits_device(block a, block b, block c, double flops) {
    double entries = (double)(a.rows * a.cols + b.rows * b.cols + c.rows * c.cols);
    return works_on_device() && (is_mirrored_block(c) || is_mirrored_block(a) || is_mirrored_block(b) ||
                                 dlai_repays_the_bus(c.type, flops, entries));
}

bool dlai_device_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    if (block_is_empty(c) || a.cols == 0 || alpha == 0)
        dlai_block_scale(beta, c);
    else if (suits_device(a, b, c, products(c, a.cols)))
        dlai_multiply_on_device(alpha, a, b, beta, c);
    else
        return false;
    return true;
}

static void apply_triangle(bool solving, triangle shape, dla_scalar alpha, block t, block b);

/* One half of B is the source of the other's update: it is solved for first, and multiplied last. */
static void apply_halves(bool solving, triangle shape, dla_scalar alpha, block t, block b) {
    int64_t n = t.rows, half = n / 2, first = shape.lower ? 0 : n - half, second = shape.lower ? half : 0;
    block corners[] = {block_part(t, first, first, half, half),
                       block_part(t, second, second, n - half, n - half)};
    block rows[] = {block_rows(b, first, first + half), block_rows(b, second, second + n - half)};
    apply_triangle(solving, shape, alpha, corners[!solving], rows[!solving]);
    dlai_multiply_on_device(solving ? -1 : alpha, block_part(t, second, first, n - half, half), rows[0], 1,
                            rows[1]);
    apply_triangle(solving, shape, alpha, corners[solving], rows[solving]);
}

static void apply_triangle(bool solving, triangle shape, dla_scalar alpha, block t, block b) {
    block seen = b.transposed ? block_transpose(t) : t;
    if (!dlai_fits_as_operand(seen) || (b.cols == 1 && !dlai_fits_device(b))) {
        apply_halves(solving, shape, alpha, t, b);
    } else if (!dlai_fits_device(b)) {
        apply_triangle(solving, shape, alpha, t, block_cols(b, 0, b.cols / 2));
        apply_triangle(solving, shape, alpha, t, block_cols(b, b.cols / 2, b.cols));
    } else {
        launch l = {0};
        seen = dlai_launch_operand(&l, STAGE_A, seen);
        block stored = dlai_launch_take(&l, STAGE_C, block_stored(b), TO_UPDATE);
        DEVICE(triangular, solving, b.transposed, (triangle){shape.lower != b.transposed, shape.unit}, alpha,
               seen, stored);
        dlai_launch_end(&l);
        dlai_count_device_flops(b.type, products(b, t.rows) / 2);
    }
}

/* A triangle that the host has too is no reason to send the right-hand sides. */
static bool suits_triangle(block t, block b) {
    location at = works_on_device() ? dlai_locate(t) : (location){0};
    return !dlai_is_current(&at, ON_HOST) || suits_device((block){0}, (block){0}, b, products(b, t.rows) / 2);
}

/* The BLAS may multiply by the diagonal's reciprocals. */
static bool has_safe_diagonal(block t) {
    double least = type_smallest(t.type);
    return dlai_block_find_outlier(block_stored(block_diagonal(t)), 0, least, 0.25 / least) == t.rows;
}

bool dlai_device_trsm(triangle shape, block t, block b) {
    if (block_is_empty(b))
        return true;
    if (!suits_triangle(t, b) || !(shape.unit || has_safe_diagonal(t)))
        return false;
    apply_triangle(true, shape, 1, t, b);
    return true;
}

bool dlai_device_trmm(triangle shape, dla_scalar alpha, block t, block b) {
    if (block_is_empty(b) || alpha == 0)
        dlai_block_fill(b, 0);
    else if (suits_triangle(t, b))
        apply_triangle(false, shape, alpha, t, b);
    else
        return false;
    return true;
}

/* Takes all three to the device as they are, if that is worth it and they fit. */
static bool take_whole(launch *l, block operands[3], dla_scalar beta, double flops) {
    if (!suits_device(operands[0], operands[1], operands[2], flops))
        return false;
    for (int i = 0; i < 3; i++)
        if (!dlai_fits_device(operands[i]))
            return false;
    for (int i = 0; i < 3; i++)
        if (!block_is_empty(operands[i]))
            operands[i] = dlai_launch_take(l, (staging)i, operands[i],
                                           i < 2       ? TO_READ
                                           : beta == 0 ? TO_OVERWRITE
                                                       : TO_UPDATE);
    dlai_count_device_flops(operands[2].type, flops);
    return true;
}

bool dlai_device_symm(bool hermitian, bool lower, dla_scalar alpha, block a, block b, dla_scalar beta,
                      block c) {
    launch l = {0};
    block x[] = {block_stored(a), block_stored(b), block_stored(c)};
    if (block_is_empty(c) || !take_whole(&l, x, beta, products(c, a.rows)))
        return block_is_empty(c);
    DEVICE(symm, hermitian, c.transposed, lower != a.transposed, alpha, x[0], x[1], beta, x[2]);
    dlai_launch_end(&l);
    return true;
}

/* C's other triangle stays, so C is never just overwritten. */
bool dlai_device_rank_update(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b,
                             dla_scalar beta, block c) {
    launch l = {0};
    block x[] = {a, b ? *b : (block){0}, c};
    if (block_is_empty(a) || !take_whole(&l, x, 1, products(c, a.cols) / (b ? 1 : 2)))
        return block_is_empty(c);
    DEVICE(rank_update, hermitian, lower, alpha, x[0], b ? &x[1] : NULL, beta, x[2]);
    dlai_launch_end(&l);
    return true;
}
