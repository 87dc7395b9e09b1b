! The same product from C and from Fortran. The quickest of many rounds is free of other jobs' noise.
program overhead
  use, intrinsic :: iso_c_binding
  use dla
  implicit none
  interface
    real(c_double) function time_products(a, c, count) bind(c)
      import
      integer(c_int), value :: a, c, count
    end function
  end interface

  call dla_init()
  call compare(1, 200)
  call compare(128, 1)
  call dla_finalize()

contains

  subroutine compare(n, count)
    integer, intent(in) :: n, count
    type(dla_matrix) :: a, c
    real(c_double), pointer :: factor(:, :), product(:, :)
    real(c_double) :: best(3), start
    integer :: round, i

    call dla_matrix_create(dla_world(), DLA_F64, n, n, a)
    call dla_matrix_create(dla_world(), DLA_F64, n, n, c)
    call dla_matrix_local(a, factor)
    call dla_matrix_local(c, product)
    factor = 1
    best = huge(best)
    do round = 1, 500
      best(1) = min(best(1), time_products(a%handle, c%handle, count))
      start = dla_seconds()
      do i = 1, count
        call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1d0, a, a, 0d0, c)
      end do
      best(2) = min(best(2), dla_seconds() - start)
      call time_lapack_list(n, count, factor, product, best(3))
    end do
    best = 1e6*best/count
    print '(a, i0, a, 3f10.3)', 'n = ', n, ', microseconds from C, with handles, with LAPACK''s list:', best
    call check(all(product == n), 'the product')
    call check(best(2) < 1.05*best(1) + 1, 'the time with handles')
    call check(best(3) < 1.05*best(1) + 5, 'the time with LAPACK''s list')
  end subroutine

  subroutine time_lapack_list(n, count, factor, product, best)
    integer, intent(in) :: n, count
    real(c_double) :: factor(n, n), product(n, n), best, start
    integer :: i

    start = dla_seconds()
    do i = 1, count
      call dla_dgemm('N', 'N', n, n, n, 1d0, factor, n, factor, n, 0d0, product, n)
    end do
    best = min(best, dla_seconds() - start)
  end subroutine
end program
