! What dla.inc does with arguments of other types and sizes than the matrix's, and with Fortran 77's habits.
program included
  implicit none
  include 'dla.inc'
  integer, parameter :: dp = kind(0d0), long = selected_int_kind(18)
  integer :: grid, me, a, c, z, info

  call dla_init(info)
  call dla_world(grid, info)
  call dla_grid_rank(grid, me, info)
  call dla_matrix_create(grid, DLA_F64, 2, 2, 0, a, info)
  call dla_matrix_create_like(a, DLA_F64, c, info)
  call dla_matrix_create_like(a, DLA_C128, z, info)
  call dla_matrix_scatter(a, 0, [2d0, 0d0, 0d0, -3d0], 2, info)
  call scalars()
  call results()
  call results_left_out()
  call arrays()
  call addresses()
  call habits()
  call dla_finalize(info)

contains

  complex(dp) function corner(matrix)
    integer, intent(in) :: matrix
    integer :: status

    call dla_matrix_get(matrix, 1, 1, corner, status)
  end function

  subroutine scalars()
    call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 0.5, a, a, 0, c, info)
    call check(corner(c) == 2, 'a REAL and an INTEGER for a matrix in double precision')
    call dla_add(DLA_NO_TRANS, 3_long, a, (-1.0, 0.0), c, info)
    call check(corner(c) == 4, 'an INTEGER*8 and a COMPLEX')
    call dla_matrix_fill_constant(z, 1.5d0, info)
    call dla_shift_diagonal((0.0, 2.0), z, info)
    call dla_scale([2d0, 0d0], z, info)
    call check(corner(z) == (3, 4), 'scalars for a complex matrix')
    if (me == 0) then
      call dla_scale(.true., c, info)
    else
      call dla_scale(0d0, c, info)
    end if
    call check_refused(info, 'the type of alpha is LOGICAL*4')
    call dla_scale(real(2, selected_real_kind(18)), c, info)
    call check_refused(info, 'the type of alpha is REAL*16')
    call check(corner(c) == 4, 'refused scalars change nothing')
    call dla_matrix_create_like(z, DLA_C128, c, info)
    call dla_herk(DLA_LOWER, DLA_NO_TRANS, (1d0, 1d0), z, 0, c, info)
    call check_refused(info, 'alpha has an imaginary part')
    call dla_herk(DLA_LOWER, DLA_NO_TRANS, 2, z, 0.0, c, info)
    call check(corner(c) == 68, 'an INTEGER for a real scalar')
  end subroutine

  subroutine results()
    real :: single(3)
    integer :: whole

    single = 7
    call dla_trace(a, single(1), info)
    call dla_norm(DLA_NORM_MAX, a, single(2), info)
    call check(all(single == [-1, 3, 7]), 'REAL results of a matrix in double precision')
    call dla_eigh(a, single, 0, 0, whole, info)
    call check(all(single == [-3, 2, 7]), 'REAL eigenvalues')
    call dla_trace(a, whole, info)
    call check_refused(info, 'the type of result is INTEGER*4')
  end subroutine

  subroutine results_left_out()
    integer, parameter :: none = 0
    integer :: b, f, count, pivots(2)
    real(dp) :: w(2), d

    call dla_eigh(a, w, 0, 0, 0, info)
    call check(info == 0 .and. all(w == [-3, 2]), 'eigenvalues without their number')
    call dla_eigh(a, 0, 0, 0, 0, info)
    call check_refused(info, 'values has 0 elements')
    call dla_matrix_create_like(a, DLA_F64, b, info)
    call dla_pseudo_inverse(a, b, 0, none, info)
    call check(info == 0 .and. abs(corner(b) - 0.5) < 1d-15, 'an inverse without the rank')
    call dla_redistribute(a, b, info)
    call dla_factor(b, DLA_LDLT, 0, f, info)
    count = 0
    call dla_inertia(f, 0, count, 0, info)
    call check(info == 0 .and. count == 1, 'one count of three')
    call dla_log_determinant(f, d, 0, info)
    call check(info == 0 .and. abs(d - log(6d0)) < 1d-14, 'a determinant without its phase')
    call dla_log_determinant(f, d, 0d0, info)
    call check(info == 0, 'a real 0 for the phase')
    call dla_log_determinant(f, 0, d, info)
    call check(info == 0 .and. d == -1, 'a phase alone')
    count = 0
    call dla_log_determinant(f, count, d, info)
    call check_refused(info, 'the type of log_magnitude')
    pivots = 0
    call dla_factors_unwrap(f, DLA_AS_LAPACK, pivots(1), 0, info)
    call check(info == 0 .and. all(pivots == [1, 2]), 'pivots without scalars')
    call dla_factors_unwrap(f, DLA_AS_LAPACK, 0, w, info)
    call check(info == 0 .and. all(w == 0), 'scalars without pivots')
    call dla_matrix_create_like(a, DLA_F64, b, info)
    call dla_redistribute(a, b, info)
    call without_interfaces(b, f)
  end subroutine

  subroutine arrays()
    real(dp), target :: x(4, 4)
    real :: single(4)
    integer(long) :: wide(3)
    integer :: b, f

    x = 0
    call dla_matrix_gather(a, 0, single, 2, info)
    call check_refused(info, 'the type of data is REAL*4; it must be REAL*8')
    call dla_matrix_gather(a, 0, x(:3, 1), 2, info)
    call check_refused(info, 'data has 3 elements')
    call dla_matrix_gather(a, 0, 0d0, 2, info)
    call check_refused(info, 'data has 0 elements')
    if (me == 0) call dla_matrix_gather(a, 0, x(2, 2), 4, info)
    if (me /= 0) call dla_matrix_gather(a, 0, 0, 1, info)
    call check(info == 0 .and. (me /= 0 .or. x(3, 3) == -3), 'an element for an array, and 0 for none')
    x = 0
    call dla_matrix_wrap(grid, DLA_F64, 2, 2, 0, x(2:3, 2:3), 2, b, info)
    call dla_redistribute(a, b, info)
    call dla_grid_sum(grid, DLA_SCOPE_ALL, DLA_F64, x, 16, info)
    call check(x(2, 2) + x(3, 3) + x(2, 3) + x(3, 2) == -1, 'a wrapped section')
    call dla_matrix_wrap(grid, DLA_F64, 2, 1, 0, x(1, :), 2, b, info)
    call check_refused(info, 'contiguous')
    call dla_matrix_create_like(a, DLA_F64, b, info)
    call dla_redistribute(a, b, info)
    call dla_permute_rows(DLA_NO_TRANS, [2_long, 1_long], b, info)
    call dla_factor(b, DLA_LU, 0, f, info)
    wide = -1
    call dla_factors_pivots(f, wide, info)
    call check(all(wide == [2, 2, -1]), 'lists of INTEGER*8')
    call dla_factors_pivots(f, single, info)
    call check_refused(info, 'the type of pivots is REAL*4')
  end subroutine

  subroutine habits()
    real(dp) :: work(8), d
    complex(dp) :: complex_trace
    integer :: pivots(2)

    work = [2, 1, 1, 3, 3, 4, 0, 0]
    call dla_dgesv(2, 1, work(1), 2, 0, work(5), 2, info)
    call check(info == -5, 'a constant for IPIV')
    call dla_dgesv(2, 1, work(1), 2, work(7), work(5), 2, info)
    call check(info == 0 .and. all(abs(work(5:6) - 1) < 1d-15), 'IPIV in a real work array')
    work = [2, 1, 1, 3, 3, 4, 0, 0]
    call with_ones_for_stars(work, pivots, work(5))
    call check(info == 0 .and. all(abs(work(5:6) - 1) < 1d-15), 'dummy arrays that end in 1')
    work = [2, 1, 1, 3, 3, 4, 0, 0]
    work(5) = work(1)/work(8)
    call dla_dgesv(2, 1, work(1), 2, pivots, work(5), 2, info)
    call check(info == -6 .and. all(work(:4) == [2, 1, 1, 3]), 'infinity in B')
    call dla_matrix_fill_constant(z, (1d0, 1d-7), info)
    if (me == 0) call dla_trace(z, d, info)
    if (me /= 0) call dla_trace(z, complex_trace, info)
    call check(info == merge(DLA_ERR_RANGE, 0, me == 0), 'a variable that is real on one rank')
  end subroutine

  subroutine with_ones_for_stars(matrix, pivots, b)
    real(dp) :: matrix(2, 1), b(1)
    integer :: pivots(1)

    call dla_dgesv(2, 1, matrix, 2, pivots, b, 2, info)
  end subroutine

  ! The two uses of DLA_MATRIX_LOCAL's address.
  subroutine addresses()
    real(dp) :: local(*)
    pointer(place, local)
    integer(long) :: address
    integer :: own, b, twin, rows, cols, ld

    call dla_grid_split(grid, me, own, info)
    call dla_matrix_create(own, DLA_F64, 2, 2, 0, b, info)
    call dla_matrix_fill_constant(b, merge(3, 0, me == 0), info)
    call dla_matrix_local(b, address, rows, cols, ld, info)
    place = address
    call dla_grid_max(grid, DLA_SCOPE_ALL, DLA_F64, local, 1, info)
    call check(info == 0 .and. local(1) == 3, 'a Cray pointee')
    call dla_grid_max(grid, DLA_SCOPE_ALL, DLA_F64, %val(address), 2, info)
    call check(info == 0 .and. local(2) == 3, 'an address by value')
    call dla_matrix_wrap(own, DLA_F64, 2, 2, 0, %val(address), ld, twin, info)
    call check(corner(twin) == 3, 'a wrapped address')
    call dla_matrix_wrap(own, DLA_F64, 2, 2, 0, local, ld, twin, info)
    call check(corner(twin) == 3, 'a wrapped pointee')
  end subroutine
end program

subroutine without_interfaces(a, f)
  implicit none
  integer :: a, f, info
  double precision :: w(2), d

  call dla_svd_least_squares(a, a, a, 0, 0, info)
  call check(info == 0, 'no rank, and no interface')
  call dla_eigh(a, w, 0, 0, 0, info)
  call dla_log_determinant(f, d, 0, info)
  call check(info == 0 .and. all(abs(w - 1) < 1d-14) .and. abs(d - log(6d0)) < 1d-14, 'results left out')
end subroutine
