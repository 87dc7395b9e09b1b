/* The one door to local arithmetic. Each dlai_block_ operation goes to the GPU (device.h) or to the CPU's
 * backend, which owns the BLAS, LAPACK and all tuning for caches. Operations take empty blocks too. */
#pragma once

#include "core/block/band.h"
#include "core/block/blas.h"
#include "core/block/bulges.h"
#include "core/block/device.h"
#include "core/block/lapack.h"
#include "core/block/reflectors.h"
#include "core/block/rotations.h"
#include "core/block/scans.h"
#include "core/block/schur.h"
#include "core/block/staircase.h"
#include "core/block/updates.h"

/* clang-format off */
#define BLOCK_OPERATIONS(X) \
    X(get) X(set) X(fill) X(fill_random) X(convert) X(add) X(make_real) X(divide) \
    X(divide_by_pivot) X(scale_rows) X(weigh) X(move) X(move_rows) X(permute_rows) X(gather_rows) \
    X(scatter_rows) X(pack_lower) X(gather_hermitian) X(reverse_rows) X(find_outlier) X(largest_part) \
    X(largest_magnitude) X(sum_magnitudes) X(sum_squares) X(subtract_squares) X(sum_sizes) X(find_largest) \
    X(keep_largest_in_rows) X(add_squares_in_rows) X(tally) X(compare) X(add_staircase) X(has_outlier) \
    X(sample) X(update_staircase) X(multiply_staircase) X(gemm) X(trsm) X(trmm) X(symm) X(rank_update) \
    X(dot) X(axpy) X(scal) X(swap) X(nrm2) X(iamax) X(rot) X(workspace) X(getrf) X(getrf2) X(getrs) X(getri) \
    X(laswp) X(potrf) X(pstrf) X(sytrf) X(trtri) X(lauum) X(upper_times_lower) X(geqrf) X(geqp3) X(geqrt3) \
    X(larfg) X(hetrd) X(gebrd) X(hegst) X(heevd) X(gesdd) X(gram_to_t) X(gram_factor) \
    X(downdate_norms) X(hermitian_pass) X(two_sided_pass) X(chase) X(reflect_brick) X(band_factor) X(band_qr) \
    X(band_pivot) X(band_solve_lower) X(band_solve) X(gbmv) X(combine) X(combine_tile) X(add_to_tiles) \
    X(fill_alternating) X(take_signs) X(find_largest_magnitude) X(chase_bulges) X(deflate) X(reorder) \
    X(raise_infinite) X(clear_column) X(gees) X(substitute) X(small_sylvester) X(add_in_rows) \
    X(absorb) X(rotate)
/* clang-format on */

#define BACKEND_ENTRY(name) __typeof__(dlai_block_##name) *name; // NOLINT(bugprone-macro-parentheses)

/* The operations for one element type. */
typedef struct backend {
    BLOCK_OPERATIONS(BACKEND_ENTRY)
} backend;

extern const backend dlai_cpu_s, dlai_cpu_d, dlai_cpu_c, dlai_cpu_z;
