/* Defaults, the environment variables that change them, and the algorithms' size thresholds. */
#pragma once

#include "core/error.h"

/* Tests shrink these, on all ranks alike, so that small matrices take the paths of large ones. */
typedef struct tuning {
    /* Messages. */
    int64_t message_bytes; /* the most that MPI is given as a plain count */
    int64_t tile_elements; /* one message of the redistribution engine */
    int64_t router_bytes;  /* one round of the router */
    int64_t packet_bytes;  /* one message of an immediate epoch */
    int64_t strip_width;   /* columns per process in one exchange of rows */
    int64_t permute_width; /* columns in one exchange of a whole permutation */
    int64_t slice_flops;   /* the least work between two polls of a transfer */

    /* The widest panel of each algorithm. */
    int64_t factor_panel; /* LU, Cholesky and QR */
    int64_t update_width; /* their panels, joined for an update */
    int64_t ldl_panel;    /* LDL and pivoted Cholesky */
    int64_t pivoted_qr_panel;
    int64_t reflector_panel; /* applying Q */
    int64_t product_panel;
    int64_t trsm_panel;
    int64_t inverse_panel;
    int64_t reduction_panel; /* to tridiagonal or bidiagonal form */
    int64_t merge_panel; /* new vectors in divide and conquer; the old ones go in strips four times as high */
    int64_t schur_block; /* a window of the QR iteration has two */
    int64_t mirror_panel; /* copying or comparing a triangle across the diagonal */

    /* Where one algorithm gives way to another. */
    int64_t smallest_block; /* finer layouts are worth a redistributed copy */
    int64_t few_columns;    /* up to so many right-hand sides leave the triangle in place */
    int64_t window_rows; /* updates of columns this long go through a window, and shorter ones in packets */
    bool has_no_windows; /* immediate epochs do without, as they must on some transports */
    int64_t tsqr_leaf_rows; /* well above factor_panel */

    int64_t divide_leaf;       /* the order that divide and conquer leaves to LAPACK */
    int64_t hegst_leaf;        /* the order below which L^-1 A L^-H is two solves */
    int64_t equation_leaf;     /* the order up to which one rank solves a triangular matrix equation */
    int64_t schur_patience;    /* iterations without a deflation, before the QR iteration gives up */
    int64_t triangular_passes; /* that a pencil's reduction may take, before it turns to rotations */
    int64_t band_part_rows;    /* the fewest that are worth a process */

    /* On a GPU. */
    int64_t device_flops;     /* the least work of one rank that is worth sending */
    int64_t device_intensity; /* and its least flops for each entry that is sent */

    int64_t stage_bytes; /* the most of an operand that is sent at once */
    bool spoils_copies;  /* a call finds NaN in the host's copy of a matrix that lives there */

    /* The cost model would send every small matrix to one rank. */
    uint64_t whim;      /* unless 0, the seed of choices that are made at random instead */
    bool keeps_layouts; /* a factorization stays in place if its blocks suit at all */
} tuning;

extern tuning dlai_tuning;

/* Whether work of so many flops in a real type is worth sending its entries to a GPU. */
static inline bool dlai_repays_the_bus(dla_type type, double flops, double entries) {
    flops *= type_is_complex(type) ? 4 : 1;
    return flops >= (double)dlai_tuning.device_flops &&
           flops >= (double)dlai_tuning.device_intensity * entries;
}

/* DLA_GRID's shape if it has that many processes, else the squarest one with rows <= cols. */
void dlai_default_shape(failure *f, int size, int *rows, int *cols);

/* The block size that suits an axis of this length, on a grid whose longer side has `procs` processes. It
 * ignores the matrix's other axis, so that the operands of a product line up by default. */
int64_t dlai_preferred_block(int64_t length, int procs);

/* DLA_BLOCK if it is set, and else 0. */
int64_t dlai_block_setting(failure *f);

/* The block for one axis of a new matrix: the preferred size, but one block holds all of a small matrix. */
int64_t dlai_default_block(int64_t length, int64_t other_length, int procs);
/* The same on GPUs, whose every step costs more to start. */
int64_t dlai_device_block(int64_t length, int64_t other_length, int procs);
