! The module. With any argument, a call without info fails, which must stop the program.
program modern
  use dla
  implicit none
  integer, parameter :: dp = kind(0d0)
  type(dla_matrix) :: none

  call dla_init()
  if (command_argument_count() > 0) call dla_scale(2.0, none)
  call numbers_of_any_type()
  call local_storage()
  call structs()
  call include_file_in_free_form()
  call dla_finalize()

contains

  subroutine numbers_of_any_type()
    type(dla_matrix) :: a, b
    type(dla_factors) :: f
    complex :: whole(2, 2), column(4)
    complex(dp) :: z
    real(dp) :: d
    integer :: info, negative

    call dla_matrix_create(dla_world(), DLA_C64, 2, 2, a)
    call dla_matrix_create_like(a, DLA_DEFAULT_TYPE, b)
    whole = reshape([(1, 0), (0, 2), (0, -2), (1, 0)], [2, 2])
    call dla_matrix_scatter(a, DLA_ALL_RANKS, whole, 2)
    call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 0.5_dp, a, a, 0.0_dp, b)
    call dla_matrix_gather(b, DLA_ALL_RANKS, column, 2)
    call check(all(column == [(2.5, 0), (0, 2), (0, -2), (2.5, 0)]), 'real scalars for a complex matrix')
    call dla_matrix_get(a, 2, 1, z)
    call check(z == (0, 2), 'a wider result')
    call dla_matrix_get(a, 2, 1, d, info)
    call check(info == DLA_ERR_RANGE, 'a complex result for a real variable')
    call dla_matrix_scatter(a, 0, [1.0, 2.0, 3.0, 4.0], 2, info)
    call check(info == DLA_ERR_ARGUMENT, 'an array of another type')
    call dla_factor(a, DLA_LDLH, f)
    call dla_inertia(f, negative=negative)
    call check(negative == 1, 'one result of three')
    call check(dla_matrix_cols(dla_factors_matrix(f)) == 2, 'a lent handle')
    call dla_matrix_destroy(a)
    call check(a%handle == 0, 'a destroyed handle')
    call check(dla_matrix_rows(a) == -1, 'a query without a matrix')
  end subroutine

  subroutine local_storage()
    type(dla_matrix) :: a, part
    real(dp), pointer :: local(:, :)
    real, pointer :: wrong(:, :)
    real(dp) :: whole(5, 4)
    integer :: i, j, info

    call dla_matrix_create(dla_world(), DLA_F64, 5, 4, a, dla_layout(2, 1))
    call dla_matrix_view(a, 2, 2, 2, 3, part)
    call dla_matrix_local(part, local)
    do j = 1, size(local, 2)
      do i = 1, size(local, 1)
        local(i, j) = 10*dla_matrix_global_row(part, i) + dla_matrix_global_col(part, j)
      end do
    end do
    call dla_matrix_gather(a, DLA_ALL_RANKS, whole, 5)
    call check(all(whole(3, :) == [0, 21, 22, 23]) .and. sum(whole) == 102, 'writes through the pointer')
    call dla_matrix_local(a, wrong, info)
    call check(info == DLA_ERR_ARGUMENT .and. .not. associated(wrong), 'a pointer of another type')
  end subroutine

  subroutine structs()
    type(dla_matrix) :: a, b
    type(dla_layout) :: layout
    type(dla_report) :: report
    type(dla_counters) :: counters
    real :: values(3)

    call dla_matrix_create(dla_world(), DLA_F64, 3, 3, a, layout=dla_layout(block_rows=2, block_cols=1))
    call dla_matrix_layout(a, layout)
    call check(layout%block_rows == 2 .and. layout%block_cols == 1, 'layout')
    call dla_matrix_fill(a, set_diagonal)
    values = 7
    call dla_eigh(a, values, options=dla_eigh_options(subset=DLA_SUBSET_INDEX, first=2, count=2))
    call check(all(abs(values - [2, 3, 7]) < 1e-6), 'eigenvalues from the second on')
    call dla_matrix_create_like(a, DLA_F64, b)
    call dla_counters_enable(1)
    call dla_linsolve(a, a, b, dla_linsolve_options(method=DLA_QR_PIVOTED, tolerance=0.5_dp, no_equilibration=1), report)
    call check(report%method == DLA_QR_PIVOTED .and. report%rank == 2, 'report')
    call dla_counters_get(counters, 'dla_linsolve')
    call check(counters%calls == 1 .and. counters%peak_bytes > 0, 'counters')
  end subroutine

  subroutine set_diagonal(context, row, col, rows, cols, block, ld, failed)
    integer :: context, row, col, rows, cols, ld, failed, i
    real(dp) :: block(ld, cols)

    do i = max(row, col), min(row + rows, col + cols) - 1
      block(i - row + 1, i - col + 1) = i
    end do
  end subroutine
end program

subroutine include_file_in_free_form()
  use dla, only: typed_grid => dla_grid, size_of => dla_grid_size
  implicit none
  include 'dla.inc'
  integer :: grid, ranks, info

  call dla_world(grid, info)
  ranks = 1
  call dla_grid_sum(grid, DLA_SCOPE_ALL, DLA_I32, ranks, 1, info)
  call check(ranks == size_of(typed_grid(grid)), 'a Fortran 77 handle in the module')
end subroutine
