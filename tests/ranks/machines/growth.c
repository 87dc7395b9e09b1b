/* Grows twice, the second time from the grown grid, and sees each copy exit while the first process goes on.
 */
#include <dla/dla.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition)

static void check(int condition, const char *text) {
    if (!condition) {
        fprintf(stderr, "not so: %s (%s)\n", text, dla_error_message());
        exit(EXIT_FAILURE);
    }
}

static void work_and_release(dla_grid *grid, int size) {
    CHECK(dla_grid_size(grid) == size);
    int32_t newest = getpid();
    CHECK(dla_grid_broadcast(grid, DLA_SCOPE_ALL, size - 1, DLA_I32, &newest, 1) == DLA_OK);
    dla_matrix *a;
    CHECK(dla_matrix_create(grid, DLA_F32, 10, 10, NULL, &a) == DLA_OK);
    int rank = dla_grid_rank(grid);
    if (rank > 0)
        dla_matrix_destroy(a);
    CHECK(dla_grid_release(grid) == DLA_ERR_STATE);
    if (rank == 0)
        dla_matrix_destroy(a);
    CHECK(dla_grid_release(grid) == DLA_OK);
    for (double start = dla_seconds(); rank == 0 && kill(newest, 0) == 0; usleep(10000))
        CHECK(dla_seconds() < start + 30);
}

int main(void) {
    CHECK(dla_init(NULL, NULL) == DLA_OK);
    dla_grid *first = dla_spawned_grid();
    dla_grid *second = first;
    if (!first) {
        CHECK(dla_grid_spawn(dla_world(), -1, NULL, &first) == DLA_ERR_ARGUMENT && !first);
        CHECK(dla_grid_spawn(dla_world(), 1, "two words", &first) == DLA_ERR_ARGUMENT);
        CHECK(strstr(dla_error_message(), "not a host name") != NULL);
        CHECK(dla_grid_release(dla_world()) == DLA_ERR_ARGUMENT);
        CHECK(dla_grid_spawn(dla_world(), 1, NULL, &first) == DLA_OK && dla_grid_rank(first) == 0);
    }
    int from_the_start = dla_grid_size(first) == 2;
    if (from_the_start)
        CHECK(dla_grid_spawn(first, 2, NULL, &second) == DLA_OK &&
              dla_grid_rank(second) == dla_grid_rank(first));
    work_and_release(second, 4);
    if (from_the_start)
        work_and_release(first, 2);
    CHECK(dla_spawned_grid() == NULL);
    return (int)dla_finalize();
}
