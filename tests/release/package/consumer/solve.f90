! Solves 2 x = 3 on every entry of a diagonal, over as many ranks as there are.
program solve
  use, intrinsic :: iso_fortran_env, only: real64
  use dla
  implicit none
  integer, parameter :: n = 100
  type(dla_matrix) :: a, b
  real(real64) :: x(n, 1)
  character(8) :: backend

  call dla_init()
  call dla_matrix_create(dla_world(), DLA_F64, n, n, a)
  call dla_matrix_create(dla_world(), DLA_F64, n, 1, b)
  call dla_shift_diagonal(2.0_real64, a)
  call dla_matrix_fill_constant(b, 3.0_real64)
  call dla_linsolve(a, b, b)
  call dla_matrix_gather(b, DLA_ALL_RANKS, x, n)
  call dla_backend(backend)
  print '(a, 1x, i0)', trim(backend), dla_grid_size(dla_world())
  call dla_matrix_destroy(a)
  call dla_matrix_destroy(b)
  call dla_finalize()
  if (.not. all(abs(x - 1.5_real64) < 1e-14_real64)) error stop 'wrong solution'
end program
