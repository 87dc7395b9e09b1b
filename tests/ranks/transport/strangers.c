/* The program's messages and dla's never meet, whichever call comes first, and whoever makes it. */
#include "check.h"

enum { TOKEN = 42 };

static int rank, size;

static void sum_over(dla_grid *grid, dla_scope scope, int members) {
    double sum = 1;
    OK(dla_grid_sum(grid, scope, DLA_F64, &sum, 1));
    CHECK(sum == members);
}

static void all_rows(void) {
    sum_over(dla_world(), DLA_SCOPE_ROW, dla_grid_cols(dla_world()));
}

static void all_columns(void) {
    sum_over(dla_world(), DLA_SCOPE_COL, dla_grid_rows(dla_world()));
}

static void first_row_alone(void) {
    if (dla_grid_row(dla_world()) == 0)
        all_rows();
}

static void eigenvalues_on(dla_grid *grid) {
    enum { N = 130 }; /* which two of four ranks reduce */
    double values[N];
    dla_matrix *a;
    OK(dla_matrix_create(grid, DLA_F64, N, N, NULL, &a));
    OK(dla_matrix_fill_random(a, 1));
    OK(dla_eigh(a, values, NULL, NULL, NULL));
    dla_matrix_destroy(a);
}

static void whole_world(void) {
    eigenvalues_on(dla_world());
}

static void own_grid(void) {
    dla_grid *grid;
    OK(dla_grid_from_comm(MPI_COMM_WORLD, 0, 0, &grid));
    sum_over(grid, DLA_SCOPE_ROW, dla_grid_cols(grid));
    eigenvalues_on(grid);
    dla_grid_destroy(grid);
}

static void grown_grid(void) {
    dla_grid *grid;
    OK(dla_grid_spawn(dla_world(), 0, NULL, &grid));
    sum_over(grid, DLA_SCOPE_ALL, size);
    OK(dla_grid_release(grid));
}

static void use_dla(void (*first_call)(void)) {
    OK(dla_init(NULL, NULL));
    first_call();
    OK(dla_finalize());
}

static void while_receiving_anything(void (*first_call)(void)) {
    int token = 0, met;
    MPI_Request receiving;
    MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &receiving);
    use_dla(first_call);
    MPI_Test(&receiving, &met, MPI_STATUS_IGNORE);
    CHECK(!met);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&(int){TOKEN}, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Wait(&receiving, MPI_STATUS_IGNORE);
    CHECK(token == TOKEN);
}

static void while_messages_wait(void (*first_call)(void)) {
    enum { TAGS = 8 };
    static const int token = TOKEN;
    MPI_Request sending[TAGS];
    for (int tag = 0; tag < TAGS; tag++)
        MPI_Isend(&token, 1, MPI_INT, rank ^ 1, tag, MPI_COMM_WORLD, &sending[tag]);
    use_dla(first_call);
    for (int tag = 0; tag < TAGS; tag++) {
        int got = 0;
        MPI_Recv(&got, 1, MPI_INT, rank ^ 1, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&sending[tag], MPI_STATUS_IGNORE);
        CHECK(got == TOKEN);
    }
}

/* Its grid has no communicators until the world's next collective call. */
static void check_leftover_is_refused(void) {
    dla_grid *grid;
    dla_matrix *fresh, *leftover;
    OK(dla_init(NULL, NULL));
    OK(dla_matrix_create(dla_world(), DLA_F64, 4, 4, NULL, &leftover));
    OK(dla_finalize());
    OK(dla_init(NULL, NULL));
    OK(dla_grid_from_comm(MPI_COMM_WORLD, 0, 0, &grid));
    OK(dla_matrix_create(grid, DLA_F64, 4, 4, NULL, &fresh));
    FAILS(dla_redistribute(fresh, leftover), DLA_ERR_STATE, "before dla_finalize");
    dla_matrix_destroy(fresh);
    dla_matrix_destroy(leftover);
    dla_grid_destroy(grid);
    OK(dla_finalize());
}

int main(int argc, char **argv) {
    void (*const first_calls[])(void) = {all_rows,    all_columns, first_row_alone,
                                         whole_world, own_grid,    grown_grid};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (size_t i = 0; i < sizeof first_calls / sizeof *first_calls; i++) {
        while_receiving_anything(first_calls[i]);
        MPI_Barrier(MPI_COMM_WORLD);
        while_messages_wait(first_calls[i]);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    check_leftover_is_refused();
    return MPI_Finalize();
}
