! Every call refuses a stale, a made-up and a wrong kind of handle in each place, and changes nothing.
program bad_handles
  implicit none
  include 'dla.inc'
  integer :: grid, matrix, vector, factors, layout, options, report, packed, stale, bad, result, info
  integer :: ones(16) = 1, count = 0
  integer(selected_int_kind(18)) :: long
  double precision :: numbers(16) = 1
  complex(kind(1d0)) :: pairs(16) = 1
  character(16) :: text = 'unused.mtx'
  external never_called

  call dla_init(info)
  call dla_world(grid, info)
  call dla_matrix_create(grid, DLA_F64, 1, 1, 0, packed, info)
  call dla_matrix_fill_constant(packed, 2d0, info)
  call dla_factor(packed, DLA_LU, 0, factors, info)
  call dla_matrix_create_like(packed, DLA_F64, matrix, info)
  call dla_matrix_fill_constant(matrix, 3d0, info)
  call dla_vector_create(grid, DLA_F64, 1, 0, vector, info)
  call dla_layout_create(1, 1, 0, 0, layout, info)
  call dla_options_create(options, info)
  call dla_report_create(report, info)
  call dla_matrix_create_like(packed, DLA_F64, bad, info)
  stale = bad
  call dla_matrix_destroy(bad, info)

  call sweep(stale, stale)
  call sweep(12345, -1)
  call sweep(matrix, vector)
  call sweep(options, layout)
  call check(count > 1000, 'the number of calls')
  call dla_finalize(info)

contains

  ! The second handle serves where the first is the right one.
  subroutine sweep(first, second)
    integer, intent(in) :: first, second

    include 'bad_calls.inc'
  end subroutine

  subroutine refused(name)
    character(*), intent(in) :: name
    double precision :: entry

    count = count + 1
    call check(info == DLA_ERR_ARGUMENT, name)
    call check_message('must name')
    call dla_matrix_get(matrix, 1, 1, entry, info)
    call check(info == DLA_OK .and. entry == 3, name // ' changes nothing')
  end subroutine
end program

subroutine never_called()
  call check(.false., 'a callback')
end subroutine
