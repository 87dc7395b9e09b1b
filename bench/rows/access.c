/* Remote access beside bare MPI and beside memcpy. */
#include "bench.h"

#include <math.h>
#include <mpi.h>
#include <string.h>

enum { SIDE = 3, PEER_BLOCK = 32 * SIDE };
enum { IN_ORDER, SCATTERED };
enum { GET, PUT };

static const double PATCH[SIDE * SIDE] = {1, 2, 3, 4, 5, 6, 7, 8, 9};

typedef struct assembly {
    int32_t (*corners)[2];
    int64_t count;
    MPI_Win window;
    MPI_Datatype in_matrix;
    double *entries;
    dla_local local;
} assembly;

/* Every rank adds a patch at each place of a tiling: down the columns, or shuffled. */
static void list_corners(trial *t, assembly *w) {
    int64_t across = t->n / SIDE;
    int rank = dla_grid_rank(t->grid);
    w->count = across * across;
    w->corners = trial_memory(t, w->count, sizeof *w->corners);
    uint64_t random = (uint64_t)rank;
    for (int64_t k = 0; k < w->count; k++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        int64_t slot = t->row->variant == SCATTERED ? (int64_t)(random >> 32) % (k + 1) : k;
        int64_t place = (k + rank * w->count / dla_grid_size(t->grid)) % w->count;
        memmove(w->corners[k], w->corners[slot], sizeof *w->corners);
        w->corners[slot][0] = (int32_t)(place % across * SIDE);
        w->corners[slot][1] = (int32_t)(place / across * SIDE);
    }
}

/* The peer has blocks that no patch straddles, a ready datatype, and a window in shared memory. */
static void prepare_assembly(trial *t) {
    assembly *w = t->work = trial_memory(t, 1, sizeof *w);
    list_corners(t, w);
    if (t->is_peer)
        t->layout.block_cols = PEER_BLOCK;
    t->a = trial_matrix(t, t->n, t->n, 0);
    must(dla_matrix_local(t->a, &w->local));
    if (!t->is_peer)
        return;
    MPI_Aint bytes = w->local.ld * w->local.cols * (MPI_Aint)sizeof(double);
    MPI_Win_allocate(bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &w->entries, &w->window);
    memset(w->entries, 0, (size_t)bytes);
    MPI_Type_vector(SIDE, SIDE, (int)w->local.ld, MPI_DOUBLE, &w->in_matrix);
    MPI_Type_commit(&w->in_matrix);
}

static void assemble_in(trial *t, dla_access_mode mode) {
    const assembly *w = t->work;
    must(dla_access_begin(t->a, mode));
    for (int64_t k = 0; k < w->count; k++)
        must(dla_accumulate(t->a, w->corners[k][0], w->corners[k][1], SIDE, SIDE, PATCH, SIDE));
    must(dla_access_end(t->a));
}

static void assemble(trial *t) {
    assemble_in(t, DLA_ACCESS_DEFERRED);
}

static void assemble_immediately(trial *t) {
    assemble_in(t, DLA_ACCESS_IMMEDIATE);
}

static void assemble_peer(trial *t) {
    const assembly *w = t->work;
    int ranks = dla_grid_size(t->grid);
    MPI_Win_fence(0, w->window);
    for (int64_t k = 0; k < w->count; k++) {
        int block = w->corners[k][1] / PEER_BLOCK;
        int col = block / ranks * PEER_BLOCK + w->corners[k][1] % PEER_BLOCK;
        MPI_Accumulate(PATCH, SIDE * SIDE, MPI_DOUBLE, block % ranks, w->corners[k][0] + col * w->local.ld, 1,
                       w->in_matrix, MPI_SUM, w->window);
    }
    MPI_Win_fence(0, w->window);
}

static double check_assembly(trial *t) {
    assembly *w = t->work;
    const double *entries = t->is_peer ? w->entries : w->local.data;
    int64_t covered = t->n / SIDE * SIDE;
    double ranks = dla_grid_size(t->grid);
    bool right = true;
    for (int64_t j = 0; j < w->local.cols; j++) {
        int64_t col = dla_matrix_global_col(t->a, j);
        for (int64_t i = 0; i < w->local.rows; i++)
            right =
                right && entries[i + j * w->local.ld] ==
                             (i < covered && col < covered ? ranks * PATCH[i % SIDE + col % SIDE * SIDE] : 0);
    }
    if (t->is_peer) {
        MPI_Type_free(&w->in_matrix);
        MPI_Win_free(&w->window);
    }
    return right ? 0 : INFINITY;
}

/* Each rank moves the next one's share of the columns. On one process row that is wholly remote. */
static int64_t patch_cols(const trial *t) {
    return t->n / dla_grid_size(t->grid);
}

static int64_t patch_start(const trial *t) {
    return (dla_grid_rank(t->grid) + 1) % dla_grid_size(t->grid) * patch_cols(t);
}

static int number_entries(void *context, int64_t top, int64_t col, int64_t rows, int64_t cols, void *block,
                          int64_t ld) {
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            ((double *)block)[i + j * ld] = (double)(top + i + (col + j) * ((const trial *)context)->n);
    return 0;
}

static void prepare_patch(trial *t) {
    t->layout.block_cols = patch_cols(t);
    t->a = trial_matrix(t, t->n, t->n, 0);
    int64_t count = t->n * patch_cols(t);
    double *buffers = t->work = trial_memory(t, 2 * count, sizeof(double));
    number_entries(t, 0, patch_start(t), t->n, patch_cols(t), buffers, t->n);
    memset(buffers + count, 1, (size_t)count * sizeof(double));
    if (t->row->variant == GET)
        must(dla_matrix_fill(t->a, number_entries, t));
    must(dla_access_begin(t->a, DLA_ACCESS_IMMEDIATE));
}

static double *second_buffer(const trial *t) {
    return (double *)t->work + t->n * patch_cols(t);
}

static size_t patch_bytes(const trial *t) {
    return (size_t)(t->n * patch_cols(t)) * sizeof(double);
}

static void get_patch(trial *t) {
    must(dla_get(t->a, 0, patch_start(t), t->n, patch_cols(t), second_buffer(t), t->n));
}

static void put_patch(trial *t) {
    must(dla_put(t->a, 0, patch_start(t), t->n, patch_cols(t), t->work, t->n));
    must(dla_access_flush(t->a));
}

static void copy_patch(trial *t) {
    memcpy(second_buffer(t), t->work, patch_bytes(t));
}

static double check_patch(trial *t) {
    if (t->row->variant == PUT && !t->is_peer)
        get_patch(t);
    must(dla_access_end(t->a));
    return memcmp(second_buffer(t), t->work, patch_bytes(t)) == 0 ? 0 : INFINITY;
}

__attribute__((constructor)) static void add_rows(void) {
    static const row assembling = {NULL,
                                   "MPI_Accumulate",
                                   DLA_F64,
                                   .n = 4000,
                                   .grid_rows = 1,
                                   .peer_has_no_layout = true,
                                   .prepare = prepare_assembly,
                                   .run = assemble,
                                   .run_peer = assemble_peer,
                                   .residual = check_assembly};
    static const row moving = {NULL,
                               "memcpy",
                               DLA_F64,
                               .n = 4000,
                               .peer_has_no_layout = true,
                               .prepare = prepare_patch,
                               .run_peer = copy_patch,
                               .residual = check_patch};
    static const char *const names[] = {"assemble",  "assemble-scattered", "get",
                                        "put",       "get-dealt-rows",     "put-dealt-rows",
                                        "immediate", "immediate-scattered"};
    static row rows[8];
    for (int i = 0; i < 8; i++) {
        bool moves = i >= 2 && i < 6;
        rows[i] = moves ? moving : assembling;
        rows[i].name = names[i];
        rows[i].variant = i % 2;
        if (moves) {
            rows[i].run = i % 2 == GET ? get_patch : put_patch;
            rows[i].grid_rows = i / 2;
        } else if (i >= 6) {
            rows[i].run = assemble_immediately;
        }
    }
    register_rows(rows, 8);
}
