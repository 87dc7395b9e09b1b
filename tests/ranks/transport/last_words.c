/* If no other call can report that an abandoned epoch has lost updates, dla_finalize() does. The argument
 * says who starts MPI: "dla" or "program". With a second one, the epoch is left open on a group of its own.
 */
#include "check.h"

static void leave_open_in_a_split_group(void) {
    dla_grid *part;
    dla_matrix *a;
    OK(dla_grid_split(dla_world(), 0, &part));
    OK(dla_matrix_create(part, DLA_F64, 1, 1, NULL, &a));
    OK(dla_access_begin(a, DLA_ACCESS_DEFERRED) || dla_accumulate(a, 0, 0, 1, 1, &(double){1}, 1));
    bool has_pending = dla_grid_rank(part) == 1;
    dla_status status = dla_finalize();
    CHECK(!has_pending || status == DLA_ERR_STATE);
    dla_matrix_destroy(a);
    dla_grid_destroy(part);
}

int main(int argc, char **argv) {
    bool program_starts = argc > 1 && strcmp(argv[1], "program") == 0;
    if (program_starts)
        MPI_Init(NULL, NULL);
    OK(dla_init(NULL, NULL));
    if (argc > 2) {
        leave_open_in_a_split_group();
        return program_starts ? MPI_Finalize() : 0;
    }
    double entry = 0;
    dla_matrix *a;
    int rank = dla_grid_rank(dla_world());
    OK(dla_matrix_wrap(dla_world(), DLA_F64, 1, 1, NULL, &entry, 1, &a));
    OK(dla_access_begin(a, DLA_ACCESS_DEFERRED));
    if (rank == 1) {
        OK(dla_put(a, 0, 0, 1, 1, &(double){1}, 1));
        dla_matrix_destroy(a);
        FAILS(dla_finalize(), DLA_ERR_STATE, "transfers were lost");
    } else {
        if (!program_starts)
            FAILS(dla_access_end(a), DLA_ERR_STATE, "transfers were lost");
        OK(dla_finalize());
        dla_matrix_destroy(a);
    }
    CHECK(!dla_world());
    return program_starts ? MPI_Finalize() : 0;
}
