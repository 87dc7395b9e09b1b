/* Copies, sums and scans. They run on the device where that saves a transfer. */
#include "core/block/entries.h"
#include "core/device/blas.h"

static bool is_only_on_device(const location *at) {
    return !dlai_is_current(at, ON_HOST) && dlai_is_current(at, ON_DEVICE);
}

static bool is_plain_copy(dla_scalar alpha, block from, dla_scalar beta, block to) {
    return alpha == 1 && beta == 0 && from.transposed == to.transposed && !from.conjugated;
}

/* The device multiplies even by one, which turns a complex infinity into NaN. That suits only a product's
 * steps. */
bool dlai_adds_on_device(dla_scalar alpha, block from, dla_scalar beta, block to) {
    if (alpha == 0 || (from.conjugated && from.transposed == to.transposed) ||
        (type_is_complex(to.type) && !works_on_device() && !is_plain_copy(alpha, from, beta, to)))
        return false;
    location source = dlai_locate(from), target = dlai_locate(to);
    bool in_place = from.data == to.data && from.ld == to.ld && from.transposed == to.transposed;
    return target.mirror && (in_place ? beta == 0 : !dlai_blocks_overlap(from, to)) &&
           dlai_is_current(&source, ON_DEVICE) && (beta == 0 || dlai_is_current(&target, ON_DEVICE)) &&
           (works_on_device() || !dlai_is_current(&source, ON_HOST));
}

void dlai_add_on_device(dla_scalar alpha, block from, dla_scalar beta, block to) {
    launch l = {0};
    from = dlai_launch_take(&l, STAGE_A, to.transposed ? block_transpose(from) : from, TO_READ);
    to = dlai_launch_take(&l, STAGE_C, block_stored(to), beta == 0 ? TO_OVERWRITE : TO_UPDATE);
    if (!is_plain_copy(alpha, from, beta, to))
        DEVICE(add, alpha, from, beta, to, to);
    else if (from.data != to.data)
        DEVICE(copy, COMPUTING, from, to);
    dlai_launch_end(&l);
}

/* A row or a diagonal is not worth fetching what lies around it. */
static bool sets_line(block from, block to) {
    location target = dlai_locate(to);
    return block_stored(to).rows == 1 && to.rows * to.cols <= dlai_stage_entries(to.type) &&
           is_only_on_device(&target) && !is_mirrored_block(from);
}

bool dlai_device_add(dla_scalar alpha, block from, dla_scalar beta, block to) {
    if (!(is_plain_copy(alpha, from, beta, to) && sets_line(from, to)) &&
        !dlai_adds_on_device(alpha, from, beta, to))
        return false;
    dlai_add_on_device(alpha, from, beta, to);
    return true;
}

bool dlai_device_fill(block b, dla_scalar value) {
    location at = dlai_locate(b);
    if (value != 0 || signbit(creal(value)) || signbit(cimag(value)) || !at.mirror ||
        (!works_on_device() && dlai_is_current(&at, ON_HOST)))
        return false;
    launch l = {0};
    DEVICE(zero, dlai_launch_take(&l, STAGE_C, block_stored(b), TO_OVERWRITE));
    dlai_launch_end(&l);
    return true;
}

bool dlai_device_make_real(block b) {
    location at = dlai_locate(b);
    if (!type_is_complex(b.type) || block_stored(b).rows != 1 || !is_only_on_device(&at))
        return !type_is_complex(b.type);
    launch l = {0};
    DEVICE(zero, block_rows(block_as_reals(dlai_launch_take(&l, STAGE_C, block_stored(b), TO_UPDATE)), 1, 2));
    dlai_launch_end(&l);
    return true;
}

static block row_of(block b, const int32_t *rows, int64_t i) {
    int64_t row = rows ? rows[i] : i;
    return block_rows(b, row, row + 1);
}

/* Between listed rows on the device and a whole message on the host. */
bool dlai_device_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                           const int32_t *to_rows) {
    if (count == 0 || to.cols == 0)
        return true;
    if (!works_on_device())
        return false;
    location source = dlai_locate(from), target = dlai_locate(to);
    bool gathers = !dlai_is_current(&source, ON_HOST);
    block message = gathers ? to : from;
    if ((gathers ? to_rows : from_rows) || (!gathers && dlai_is_current(&target, ON_HOST)) ||
        count > dlai_stage_entries(to.type))
        return false;
    for (int64_t j = 0, width = dlai_stage_entries(to.type) / count; j < to.cols; j += width) {
        int64_t end = min64(to.cols, j + width);
        launch l = {0};
        block whole = dlai_launch_take(&l, STAGE_A, block_cols(gathers ? from : to, j, end),
                                       gathers ? TO_READ : TO_UPDATE);
        block part = dlai_launch_take(&l, STAGE_B, block_part(message, 0, j, count, end - j),
                                      gathers ? TO_OVERWRITE : TO_READ);
        for (int64_t i = 0; i < count; i++)
            DEVICE(copy_row, row_of(gathers ? whole : part, from_rows, i),
                   row_of(gathers ? part : whole, to_rows, i));
        dlai_launch_end(&l);
    }
    return true;
}

/* Where a row is once the first `done` targets have been swapped into place. */
static int32_t place_after(int64_t done, const int32_t *from_rows, const int32_t *to_rows, int32_t row) {
    for (int64_t i = 0; i < done; i++) {
        if (to_rows[i] == row) {
            row = from_rows[i];
            i = -1;
        }
    }
    return row;
}

/* A launch for each swap is worth it only for those of a few panels. */
bool dlai_device_permute_rows(block a, const int32_t *from_rows, const int32_t *to_rows, int64_t count) {
    enum { MOST_ROWS = 2048 };
    location at = works_on_device() ? dlai_locate(a) : (location){0};
    if (count == 0 || count > MOST_ROWS || dlai_is_current(&at, ON_HOST))
        return count == 0;
    launch l = {0};
    a = dlai_launch_take(&l, STAGE_C, a, TO_UPDATE);
    for (int64_t i = 0; i < count; i++) {
        int32_t row = place_after(i, from_rows, to_rows, from_rows[i]);
        if (row != to_rows[i])
            DEVICE(swap_rows, row_of(a, to_rows, i), row_of(a, NULL, row));
    }
    dlai_launch_end(&l);
    return true;
}

/* Multiplying by `scale` flushes all that is too small, and then dividing by it does not restore that. */
static bool piece_is_within(block reals, double scale, double high) {
    block scaled = dlai_stage_like(STAGE_A, reals);
    DEVICE(add, scale, reals, 0, scaled, scaled);
    if (!(DEVICE(sum_sizes, block_flat(scaled)) <= high * scale / 2))
        return false;
    if (scale < 1)
        DEVICE(add, -1, reals, 1 / scale, scaled, scaled);
    return scale == 1 || DEVICE(sum_sizes, block_flat(scaled)) == 0;
}

bool dlai_device_finds_no_outlier(block a, double low, double high) {
    location at = dlai_locate(block_stored(a));
    int least = ilogb(type_smallest(a.type)) + ilogb(unit_roundoff(a.type)) + 1; /* subnormal */
    double scale = low > 0 ? ldexp(1, least - ilogb(low) - 2) : 1;
    if (!at.is_exact || !is_only_on_device(&at) || scale < type_smallest(a.type) || scale > 1)
        return false;
    block reals = block_as_reals(at.device);
    int64_t room = dlai_stage_entries(reals.type), height = min64(reals.rows, room), width = room / height;
    bool within = reals.ld <= MAX_DIMENSION;
    for (int64_t j = 0; j < reals.cols && within; j += width)
        for (int64_t i = 0; i < reals.rows && within; i += height)
            within = piece_is_within(
                block_part(reals, i, j, min64(height, reals.rows - i), min64(width, reals.cols - j)), scale,
                high);
    return within;
}
