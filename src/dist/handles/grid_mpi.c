/* Between grids and the program's own communicators. */
#include "dist/comm/comm_mpi.h"
#include "dist/handles/call.h"

#include <dla/mpi.h>

static dla_status adopt(const char *name, MPI_Comm communicator, int rows, int cols, bool mapped,
                        const int *map, dla_grid **grid) {
    call c;
    dlai_call_begin_local(&c, name);
    int joins_two_groups = 0;
    if (!dlai_comm_running())
        dlai_fail(&c.failure, DLA_ERR_STATE, "MPI is not running");
    else if (communicator == MPI_COMM_NULL)
        REFUSE(&c, "the communicator is MPI_COMM_NULL");
    else if (MPI_Comm_test_inter(communicator, &joins_two_groups) != MPI_SUCCESS || joins_two_groups)
        REFUSE(&c, "the communicator is not an intracommunicator");
    else
        return dlai_grid_adopt(name, dlai_comm_from_native(communicator), rows, cols, mapped, map, grid);
    if (grid)
        *grid = NULL;
    return dlai_call_end(&c);
}

dla_status dla_grid_from_comm(MPI_Comm communicator, int rows, int cols, dla_grid **grid) {
    return adopt(__func__, communicator, rows, cols, false, NULL, grid);
}

dla_status dla_grid_from_map(MPI_Comm communicator, int rows, int cols, const int *map, dla_grid **grid) {
    return adopt(__func__, communicator, rows, cols, true, map, grid);
}

dla_status dla_grid_comm(const dla_grid *grid, MPI_Comm *communicator) {
    call c;
    if (dlai_call_begin(&c, __func__, grid))
        dlai_check_pointer(&c, "communicator", communicator);
    if (communicator)
        *communicator = MPI_COMM_NULL;
    if (!dlai_call_agree(&c))
        return dlai_call_end(&c);
    comm made = dlai_comm_duplicate(c.comm.size > 1 ? c.comm : dlai_comm_from_native(MPI_COMM_SELF));
    if (dlai_call_agree(&c)) {
        *communicator = native_comm(made);
        MUST(MPI_Comm_set_errhandler(*communicator, MPI_ERRORS_ARE_FATAL));
    } else {
        dlai_comm_free(&made);
    }
    return dlai_call_end(&c);
}
