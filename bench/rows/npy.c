/* A .npy file in the current folder, beside each rank reading or writing its share of the bytes in one piece.
 * Both sides read from the page cache into new memory, and both wait until what they write is on the disk. */
#include "bench.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const char PATH[] = "dla-bench.npy";

enum { HEADER_BYTES = 128 };
enum { READ, WRITE };

static void prepare(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 1);
    if (t->row->variant == READ)
        must(dla_matrix_write(t->a, PATH, NULL));
}

static void read_file(trial *t) {
    must(dla_matrix_read(t->grid, PATH, DLA_F64, &t->layout, &t->b));
    trial_adopt(t, t->b);
}

static void write_file(trial *t) {
    must(dla_matrix_write(t->a, PATH, NULL));
}

/* The peer's memory is a dla matrix's, and so has the same pages. It leaves `work` NULL if it fails. */
static void move_plainly(trial *t) {
    bool writing = t->row->variant == WRITE;
    if (!writing) {
        must(dla_matrix_create_like(t->a, DLA_F64, &t->b));
        trial_adopt(t, t->b);
    }
    dla_local mine;
    must(dla_matrix_local(writing ? t->a : t->b, &mine));
    int64_t bytes = mine.rows * mine.cols * (int64_t)sizeof(double);
    int64_t *shares = trial_memory(t, dla_grid_size(t->grid), sizeof *shares);
    for (int rank = dla_grid_rank(t->grid) + 1; rank < dla_grid_size(t->grid); rank++)
        shares[rank] = bytes;
    must(dla_grid_sum(t->grid, DLA_SCOPE_ALL, DLA_I64, shares, dla_grid_size(t->grid)));
    int descriptor = open(PATH, writing ? O_WRONLY | O_CREAT : O_RDONLY, 0666);
    lseek(descriptor, HEADER_BYTES + shares[dla_grid_rank(t->grid)], SEEK_SET);
    char *data = mine.data;
    for (ssize_t moved = 1; bytes > 0 && moved > 0; bytes -= moved, data += moved)
        moved = writing ? write(descriptor, data, (size_t)bytes) : read(descriptor, data, (size_t)bytes);
    t->work = bytes == 0 && (!writing || fsync(descriptor) == 0) && close(descriptor) == 0 ? shares : NULL;
}

static double check(trial *t) {
    double error = t->work ? 0 : INFINITY;
    if (!t->is_peer) {
        if (!t->b)
            read_file(t);
        dla_local x, y;
        must(dla_matrix_local(t->a, &x));
        must(dla_matrix_local(t->b, &y));
        error = 0;
        for (int64_t j = 0; j < x.cols; j++)
            for (int64_t i = 0; i < x.rows; i++)
                error =
                    ((double *)x.data)[i + j * x.ld] == ((double *)y.data)[i + j * y.ld] ? error : INFINITY;
    }
    must(dla_grid_barrier(t->grid, DLA_SCOPE_ALL));
    if (dla_grid_rank(t->grid) == 0)
        remove(PATH);
    return error;
}

__attribute__((constructor)) static void add_rows(void) {
    static const char *const names[] = {"npy-read", "npy-write", "npy-read-dealt-rows",
                                        "npy-write-dealt-rows"};
    static row rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = (row){names[i],
                        i % 2 == READ ? "read" : "write and fsync",
                        DLA_F64,
                        .n = 8000,
                        .variant = i % 2,
                        .grid_rows = 1 + i / 2,
                        .peer_has_no_layout = true,
                        .prepare = prepare,
                        .run = i % 2 == READ ? read_file : write_file,
                        .run_peer = move_plainly,
                        .residual = check};
    register_rows(rows, 4);
}
