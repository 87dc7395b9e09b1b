! In the module, an array brings its own leading dimension.
program extents
  use dla
  implicit none
  type(dla_matrix) :: a, column, wrapped
  double precision, target :: x(7, 6), y(5, 4), flat(20), local(9, 8)
  integer :: info, k, pivots(4)

  call dla_init()
  x = reshape([(sin(1d0*k*k), k=1, size(x))], shape(x))
  call dla_matrix_create(dla_world(), DLA_F64, 5, 4, a, dla_layout(2, 2))
  call dla_matrix_scatter(a, 0, x)
  call dla_matrix_gather(a, DLA_ALL_RANKS, y)
  call check(all(y == x(:5, :4)), 'a larger array')
  call dla_matrix_scatter(a, 0, x(2:6, 3:))
  call dla_matrix_gather(a, DLA_ALL_RANKS, y, info=info)
  call check(info == DLA_OK .and. all(y == x(2:6, 3:)), 'a section')
  call dla_matrix_scatter_row_major(a, 0, x)
  call dla_matrix_view(a, 1, 2, 5, 1, column)
  call dla_matrix_gather(column, DLA_ALL_RANKS, flat)
  call check(all(flat(:5) == x(2, :5)), 'an array of rank 1 is a column')
  call dla_matrix_gather(a, DLA_ALL_RANKS, flat, info=info)
  call check_refused(info, 'has 20 elements')
  call dla_matrix_gather(a, DLA_ALL_RANKS, y(:4, :), info=info)
  call check(info == DLA_ERR_ARGUMENT, 'too few rows')

  call dla_access_begin(a, DLA_ACCESS_DEFERRED)
  if (dla_grid_rank(dla_world()) == 0) call dla_put(a, 1, 1, 5, 4, x(3:, 2:))
  call dla_access_fence(a)
  y = 0
  call dla_get(a, 2, 2, 3, 2, y(2:4, 2:3))
  call dla_access_end(a)
  call check(all(y(2:4, 2:3) == x(4:6, 3:4)) .and. count(y /= 0) == 6, 'patches')

  call dla_matrix_wrap(dla_world(), DLA_F64, 5, 4, local, a=wrapped, layout=dla_layout(2, 2))
  call dla_distribute(DLA_F64, 5, 4, local, layout=dla_layout(2, 2))
  call dla_redistribute(a, wrapped)
  call dla_dgetrf(5, 4, local, size(local, 1), pivots, info)
  call dla_matrix_gather(wrapped, DLA_ALL_RANKS, y)
  call dgetrf(5, 4, x(3, 2), size(x, 1), pivots, k)
  call check(info == 0 .and. all(abs(y - x(3:, 2:5)) < 1d-13), 'kept arrays')
  call dla_undistribute(local)
  call dla_matrix_destroy(wrapped)
  call dla_matrix_destroy(column)
  call dla_matrix_destroy(a)
  call dla_finalize()
end program
