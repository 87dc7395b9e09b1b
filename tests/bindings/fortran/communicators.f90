! A program that runs MPI itself.
program communicators
  use mpi
  use dla
  implicit none
  type(dla_grid) :: grid
  type(dla_matrix) :: a, copy
  real, target :: local(2, 2)
  real, target :: padded(3, 2)
  real :: trace
  integer :: rank, ranks, half, i, info

  call dla_grid_from_comm(MPI_COMM_WORLD, 0, 0, grid, info)
  call check(info == DLA_ERR_STATE, 'before MPI_Init')
  call MPI_Init(info)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, info)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, info)
  call dla_grid_from_comm(MPI_COMM_NULL, 0, 0, grid, info)
  call check(info == DLA_ERR_ARGUMENT, 'no communicator')

  call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, half, info)
  call dla_grid_from_comm(half, 0, 0, grid)
  call check(dla_grid_rank(grid) == rank/2, 'half of the ranks')
  call MPI_Comm_free(half, info)
  call dla_grid_comm(grid, half)
  call MPI_Comm_rank(half, i, info)
  call check(i == rank/2, 'the communicator of a grid')
  call dla_matrix_create(grid, DLA_F32, 2, 3, a=a)
  padded = reshape([1, 2, 3, 4, 5, 6], [3, 2])
  call dla_matrix_scatter_row_major(a, DLA_ALL_RANKS, padded, 3)
  call dla_matrix_clone(a, DLA_DEFAULT_TYPE, copy)
  call dla_matrix_get(copy, 2, 1, trace)
  call check(trace == 4, 'a clone of an array by rows')
  call dla_matrix_gather_row_major(copy, DLA_ALL_RANKS, local, 3, info)
  call check_refused(info, 'data has 4 elements')
  call dla_matrix_destroy(copy)
  call dla_matrix_destroy(a)
  call dla_grid_destroy(grid)

  call dla_grid_from_map(MPI_COMM_WORLD, 1, ranks, [0], grid, info)
  call check_refused(info, 'map has 1 element')
  call dla_grid_from_map(MPI_COMM_WORLD, 1, ranks, [(ranks - i, i=1, ranks)], grid)
  call check(dla_grid_col(grid) == ranks - 1 - rank, 'a map')
  local = 1
  call dla_matrix_wrap_scalapack(grid, DLA_F32, [1, 0, 2, 2, 1, 1, 0, 0, 2], local, a)
  call dla_trace(a, trace)
  call check(trace == 2, 'a descriptor')
  call dla_matrix_destroy(a)
  call dla_matrix_wrap_scalapack(grid, DLA_F32, [1, 0, 2, 2, 1, 1, 0, 0], local, a, info)
  call check_refused(info, 'descriptor has 8 elements')
  call dla_matrix_wrap_scalapack(grid, DLA_F32, [1, 0, 2, 2, 1, 1, 0, 0, 2], padded(1:3:2, :), a, info)
  call check_refused(info, 'contiguous')
  padded = 0
  call dla_matrix_wrap_scalapack(grid, DLA_F32, [1, 0, 2, 2*ranks, 1, 1, 0, 0, 2], padded(2:, :), a)
  call dla_matrix_fill_constant(a, 1.0)
  call check(all(padded(1, :) == 0) .and. all(padded(2:, :) == 1), 'a section')
  call dla_matrix_destroy(a)
  call dla_grid_destroy(grid)

  call dla_spotrf('L', 1, local, 2, info)
  call check(info == 0, 'a call that starts dla, which then outlasts MPI')
  call MPI_Finalize(info)
end program
