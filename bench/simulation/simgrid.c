/* What dla needs to start under SimGrid's MPI. */
#include <mpi.h>

/* SimGrid takes only its first rank for a main thread. */
int MPI_Is_thread_main(int *flag) {
    *flag = 1;
    return MPI_SUCCESS;
}

/* It starts most ranks with a null error handler, which it then refuses to take back. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    int error = PMPI_Init_thread(argc, argv, required, provided);
    return error ? error : MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}
