/* A program that has started MPI for its main thread alone. */
#include <dla/dla.h>
#include <dla/mpi.h>
#include <pthread.h>
#include <string.h>

static void *call_barrier(void *refused) {
    *(int *)refused = dla_grid_barrier(dla_world(), DLA_SCOPE_ALL) == DLA_ERR_STATE &&
                      strstr(dla_error_message(), "main thread");
    return NULL;
}

int main(int argc, char **argv) {
    int level, refused = 0;
    pthread_t other;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    if (dla_init(NULL, NULL) != DLA_OK || pthread_create(&other, NULL, call_barrier, &refused) != 0)
        return 1;
    pthread_join(other, NULL);
    if (refused != (level <= MPI_THREAD_FUNNELED) || dla_grid_barrier(dla_world(), DLA_SCOPE_ALL) != DLA_OK)
        return 1;
    dla_finalize();
    return MPI_Finalize();
}
