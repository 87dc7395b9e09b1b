! The calls with LAPACK's argument lists. The first of them starts dla, which then ends with the program.
program lapack_lists
  use dla
  implicit none
  integer, parameter :: n = 8
  double precision, target :: a(n, n)
  double precision :: b(n)
  integer :: ipiv(n), info, choice, k
  character(6) :: backend

  call illegal_arguments()
  call dla_backend(backend)
  call declarations(backend == 'serial')
  call parts_of_one_array()
  call no_copies()
  do choice = 0, 7
    call test_d([(btest(choice, k), k=0, 2)])
    call decompose_d(9, [(btest(choice, k), k=0, 2)])
  end do
  do choice = 0, 7, 7
    call test_s([(btest(choice, k), k=0, 2)])
    call test_c([(btest(choice, k), k=0, 2)])
    call test_z([(btest(choice, k), k=0, 2)])
    call decompose_s(9, [(btest(choice, k), k=0, 2)])
    call decompose_c(9, [(btest(choice, k), k=0, 2)])
    call decompose_z(9, [(btest(choice, k), k=0, 2)])
  end do
  call decompose_d(150, [.true., .false., .true.])

contains

  subroutine reset()
    a = reshape([(merge(2, 0, mod(k, n + 1) == 0), k=0, n*n - 1)], [n, n])
    b = 1
  end subroutine

  subroutine illegal_arguments()
    call reset()
    call dla_dgesv(-1, 1, a(1, 1), n, ipiv, b, n, info)
    call check(info == -1, 'a negative size')
    call dla_dgesv(n, 1, a(1, 1), n, ipiv, b, merge(n - 1, n, dla_grid_rank(dla_world()) == 0), info)
    call check(info == -7 .and. all(b == 1), 'a leading dimension that is too small on one rank')
    call dla_dpotrf('X', n, a(1, 1), n, info)
    call check(info == -1, 'no triangle')
    ipiv = 0
    call dla_dgetrs('N', n, 1, a(1, 1), n, ipiv, b, n, info)
    call check(info == -6, 'pivots out of range')
    a(2, 3) = transfer([-1, -1], 0d0)
    call dla_dgetrf(n, n, a(1, 1), n, ipiv, info)
    call check(info == -3, 'NaN')
  end subroutine

  subroutine declarations(is_serial)
    logical, intent(in) :: is_serial

    call reset()
    call dla_distribute(DLA_F64, n, n, a, n, n, layout=dla_layout(3, 3))
    do k = 2, n - 1 ! the last lie beyond the part that any rank holds
      call dla_dpotrf('L', 2, a(k, k), n, info)
      call check(info == merge(0, -3, is_serial), 'an address inside a distributed array')
    end do
    if (.not. is_serial) then
      call dla_dgetrf(n + 1, n, a(1, 1), n, ipiv, info)
      call check(info == -3, 'more than was declared')
      call dla_dgetrf(2, 2, a(1, 1), n - 1, ipiv, info)
      call check(info == -4, 'another leading dimension')
      call dla_sgetrf(n, n, a(1, 1), n, ipiv, info)
      call check(info == -3, 'another type')
    end if
    call dla_distribute(DLA_F64, n, n, b, n, merge(0, n, dla_grid_rank(dla_world()) == 0), info=info)
    call check(info == merge(DLA_OK, DLA_ERR_ARGUMENT, is_serial), 'an array that is too narrow on one rank')
    call dla_undistribute(a)
    call dla_undistribute(a, info)
    call check(info == merge(DLA_OK, DLA_ERR_ARGUMENT, is_serial), 'taking back twice')
    call reset()
    call dla_dgesv(2, 1, a(2, 2), n, ipiv, b, n, info)
    call check(info == 0 .and. all(b(:3) == [0.5, 0.5, 1.0]), 'the same address, taken back')
  end subroutine

  subroutine no_copies()
    integer, parameter :: order = 200
    double precision, allocatable, target :: local(:, :)
    type(dla_matrix) :: wrapped
    type(dla_factors) :: lu
    type(dla_counters) :: by_handle, by_list
    integer :: pivots(order)

    allocate (local(order, order))
    call dla_matrix_wrap(dla_world(), DLA_F64, order, order, local, order, wrapped)
    call dla_distribute(DLA_F64, order, order, local, order, order)
    call dla_matrix_fill_random(wrapped, 1)
    call dla_counters_enable(1)
    call dla_factor(wrapped, DLA_LU, lu)
    call dla_counters_get(by_handle)
    call dla_factors_destroy(lu)
    call dla_counters_reset()
    call dla_dgetrf(order, order, local(1, 1), order, pivots, info)
    call dla_counters_get(by_list)
    call dla_counters_enable(0)
    call check(info == 0 .and. by_list%peak_bytes > 0 .and. by_list%peak_bytes < by_handle%peak_bytes + 4000, 'no copy')
    call dla_undistribute(local)
    call dla_matrix_destroy(wrapped)
  end subroutine

  ! The update of a blocked LU, whose three operands interleave in memory.
  subroutine parts_of_one_array()
    a = 1
    call dla_dgemm('N', 'N', n - 3, n - 3, 3, -1d0, a(4, 1), n, a(1, 4), n, 1d0, a(4, 4), n)
    call check(all(a(4:, 4:) == -2) .and. all(a(:3, :) == 1) .and. all(a(:, :3) == 1), 'parts of one array')
  end subroutine
end program
