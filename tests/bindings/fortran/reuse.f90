! Handles within options and reports, operators, and factors that change.
program reuse
  use dla
  implicit none
  integer, parameter :: dp = kind(0d0), n = 40
  type(dla_matrix) :: a, b, x
  external :: fill_definite, multiply

  call dla_init()
  call dla_matrix_create(dla_world(), DLA_F64, n, n, a)
  call dla_matrix_create(dla_world(), DLA_F64, n, 2, b)
  call dla_matrix_create_like(b, DLA_F64, x)
  call dla_matrix_fill(a, fill_definite)
  call dla_matrix_fill_random(b, 1)
  call kept_factors()
  call kept_factors_by_name()
  call packed_factors()
  call restated()
  call dla_finalize()

contains

  subroutine check_solution(what)
    character(*), intent(in) :: what
    real(dp) :: whole(n, n), given(n, 2), found(n, 2)

    call dla_matrix_gather(a, DLA_ALL_RANKS, whole, n)
    call dla_matrix_gather(b, DLA_ALL_RANKS, given, n)
    call dla_matrix_gather(x, DLA_ALL_RANKS, found, n)
    call check(all(abs(matmul(whole, found) - given) < 1d-12), what)
    call dla_matrix_fill_constant(x, 0d0)
  end subroutine

  subroutine kept_factors()
    type(dla_report) :: first, second
    type(dla_iterative_report) :: progress
    type(dla_iterative_options) :: options

    call dla_linsolve(a, b, x, dla_linsolve_options(keep_factors=1), first)
    call dla_shift_diagonal(0.5, a)
    call dla_linsolve(a, b, x, dla_linsolve_options(keep_factors=1, factors=first%factors), second)
    call check(first%factors%handle /= 0 .and. second%factors%handle == 0, 'the old factors serve')
    call check_solution('a nearby matrix')
    options = dla_iterative_options(first%factors, 1d-14)
    call dla_cg(a, b, x, options, progress)
    call check(progress%iterations > 1 .and. progress%residual <= 1d-14, 'the report of iterations')
    call check_solution('conjugate gradients')
    call dla_gmres_operator(multiply, b, x, a, options)
    call check_solution('an operator')
    call dla_factors_destroy(first%factors)
  end subroutine

  subroutine kept_factors_by_name()
    integer :: options, report, factors, info

    call dla_options_create(options, info)
    call dla_report_create(report, info)
    call dla_options_set_integer(options, 'keep_factors', 1, info)
    call linsolve_77(a%handle, b%handle, x%handle, options, report, info)
    call dla_report_get_integer(report, 'factors', factors, info)
    call dla_solve(dla_factors(factors), DLA_NO_TRANS, b, x)
    call check_solution('factors from a report')
    call dla_options_set_integer(options, 'factors', b%handle, info)
    call linsolve_77(a%handle, b%handle, x%handle, options, report, info)
    call check_refused(info, 'factors')
  end subroutine

  subroutine packed_factors()
    type(dla_matrix) :: packed, last
    type(dla_factors) :: f

    call dla_packed_from_dense(a, DLA_STRUCTURE_SYMMETRIC, DLA_UPPER, packed)
    call check(dla_packed_triangle(packed) == DLA_UPPER, 'the stored triangle')
    call dla_factor(packed, DLA_CHOLESKY, f)
    call dla_cholesky_update(f, b)
    call dla_cholesky_downdate(f, b)
    call dla_cholesky_remove(f, n - 2, 3)
    call dla_matrix_view(a, 1, n - 2, n, 3, last)
    call dla_cholesky_append(f, last)
    call dla_solve(f, DLA_NO_TRANS, b, x)
    call check_solution('factors that have changed and changed back')
  end subroutine

  ! The weighted mean of 1 and 4, with a ridge: (1 + 2 * 4) / (1 + 2 + 1.5).
  subroutine restated()
    type(dla_matrix) :: ones, values, mean
    type(dla_vector) :: weights
    real(dp) :: found

    call dla_matrix_create(dla_world(), DLA_F64, 2, 1, ones)
    call dla_matrix_create_like(ones, DLA_F64, values)
    call dla_matrix_create(dla_world(), DLA_F64, 1, 1, mean)
    call dla_vector_create(dla_world(), DLA_F64, 2, weights)
    call dla_matrix_fill_constant(ones, 1d0)
    call dla_matrix_scatter(values, 0, [1d0, 4d0], 2)
    call dla_matrix_scatter(dla_vector_matrix(weights), 0, [1d0, 2d0], 2)
    call dla_linsolve(ones, values, mean, dla_linsolve_options(ridge=1.5d0, weights=weights))
    call dla_trace(mean, found)
    call check(abs(found - 2) < 1d-14, 'weights and a ridge')
  end subroutine
end program

subroutine linsolve_77(a, b, x, options, report, info)
  implicit none
  include 'dla.inc'
  integer :: a, b, x, options, report, info

  call dla_linsolve(a, b, x, options, report, info)
end subroutine

subroutine fill_definite(context, row, col, rows, cols, entries, ld, failed)
  implicit none
  integer :: context, row, col, rows, cols, ld, failed, i, j
  double precision :: entries(ld, *)

  do j = 1, cols
    do i = 1, rows
      entries(i, j) = 1d0 / (1 + abs(row + i - col - j))
    end do
  end do
end subroutine

subroutine multiply(a, x, y, failed)
  use dla
  implicit none
  type(dla_matrix) :: a, x, y
  integer :: failed

  call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1d0, a, x, 0d0, y, failed)
end subroutine
