#include "failure.h"

#include <dla/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void give_up(const char *reason) {
    fprintf(stderr, "dla-scalapack: %s\n", reason);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void require(dla_status status) {
    if (status != DLA_OK)
        give_up(dla_error_message());
}

bool succeeded(dla_status status) {
    bool numerical = status == DLA_ERR_SINGULAR || status == DLA_ERR_NOT_DEFINITE ||
                     status == DLA_ERR_NOT_FINITE || status == DLA_ERR_RANGE ||
                     status == DLA_ERR_NO_CONVERGENCE;
    if (!numerical)
        require(status);
    return !numerical;
}

void *zeroed(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        give_up("out of memory");
    return memory;
}

typedef struct spoilage {
    dla_triangle part;
    int64_t element_size;
} spoilage;

/* All bits set is a NaN in every type. */
static int spoil_block(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                       int64_t ld) {
    const spoilage *s = context;
    for (int64_t j = 0; j < cols; j++) {
        int64_t diagonal = col + j - row;
        int64_t start = s->part == DLA_LOWER && diagonal > 0 ? diagonal : 0;
        int64_t end = s->part == DLA_UPPER && diagonal < rows ? diagonal + 1 : rows;
        if (start < end)
            memset((char *)block + (start + j * ld) * s->element_size, 0xff,
                   (size_t)((end - start) * s->element_size));
    }
    return 0;
}

void spoil(dla_triangle part, dla_matrix *a) {
    if (a)
        require(dla_matrix_fill(a, spoil_block, &(spoilage){part, dla_type_size(dla_matrix_type(a))}));
}

void spoil_unless(dla_status status, dla_triangle part, dla_matrix *a) {
    if (!succeeded(status))
        spoil(part, a);
}
