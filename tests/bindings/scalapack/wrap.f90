! Fortran's dla_matrix_wrap_scalapack compares the grid with the context too. For 4 ranks.
program wrap
  use dla
  implicit none
  external :: blacs_get, blacs_gridinit
  type(dla_grid) :: grid
  type(dla_matrix) :: a
  real, target :: local(2, 2)
  integer :: by_rows, by_columns, info

  call dla_init()
  call dla_grid_create(dla_world(), 2, 2, grid)
  call blacs_get(-1, 0, by_rows)
  by_columns = by_rows
  call blacs_gridinit(by_rows, 'R', 2, 2)
  call blacs_gridinit(by_columns, 'C', 2, 2)
  call dla_matrix_wrap_scalapack(grid, DLA_F32, [1, by_columns, 4, 4, 1, 1, 0, 0, 2], local, a, info)
  if (info /= DLA_ERR_ARGUMENT) error stop 'another order was accepted'
  call dla_matrix_wrap_scalapack(grid, DLA_F32, [1, by_rows, 4, 4, 1, 1, 0, 0, 2], local, a)
  call dla_matrix_destroy(a)
  call dla_grid_destroy(grid)
  call dla_finalize()
end program
