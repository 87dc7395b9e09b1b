// A program that runs MPI itself, and includes its header last.
#include "check.hpp"

#include <dla/mpi.h>

int main(int argc, char **argv) try {
    MPI_Init(&argc, &argv);
    dla::Grid grid = dla::grid_from_comm(MPI_COMM_WORLD, 3, 1);
    dla::Matrix<double> a(4, 4, grid);
    a.fill_identity();
    MPI_Comm again = dla::communicator<MPI_Comm>(a.grid());
    int relation;
    MPI_Comm_compare(again, MPI_COMM_WORLD, &relation);
    CHECK(relation == MPI_CONGRUENT && grid.rows() == 3 && dla::norm(a) == 2);
    MPI_Comm_free(&again);
    return MPI_Finalize();
} catch (const std::exception &error) {
    dla_abort(error.what());
}
