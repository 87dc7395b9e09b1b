! Matrices that ask for the GPU, with one and without.
program device
  use, intrinsic :: iso_c_binding
  use dla
  implicit none
  integer, parameter :: n = 9
  integer :: gpu, memory

  call dla_init()
  call dla_grid_device(dla_world(), gpu)
  memory = merge(DLA_MEMORY_DEVICE, DLA_MEMORY_HOST, gpu >= 0)
  call in_the_module()
  call in_fortran_77(memory)
  call as_released()
  call dla_finalize()

contains

  subroutine in_the_module()
    type(dla_matrix) :: a, b, c
    type(dla_layout) :: layout
    type(dla_counters) :: counters
    type(c_ptr) :: address
    real(c_double), pointer :: local(:, :)
    real(c_double), target :: on_host(n, n)
    real(c_double) :: entry
    integer :: rows, cols, ld, info

    call dla_matrix_create(dla_world(), DLA_F64, n, n, a, layout=dla_layout(2, 2, memory=DLA_MEMORY_DEVICE))
    call dla_matrix_layout(a, layout)
    call check(layout%memory == memory .and. layout%block_rows == 2, 'the layout tells the memory')
    call dla_matrix_fill_constant(a, 2d0)
    call dla_matrix_local(a, local, info)
    call check(associated(local) .neqv. gpu >= 0, 'an array pointer is for the host')
    if (gpu >= 0) call check_refused(info, 'on a GPU')

    call dla_matrix_local(a, address, rows, cols, ld)
    call dla_matrix_wrap(dla_world(), DLA_F64, n, n, address, ld, b, layout=layout)
    call dla_matrix_create_like(a, DLA_F64, c)
    call dla_counters_enable(1)
    call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1d0, b, b, 0d0, c)
    call dla_matrix_get(c, n, n, entry)
    call check(abs(entry - 4 * n) < 1d-12, 'a product of wrapped addresses')
    call dla_counters_get(counters)
    call check(counters%device_flops > 0 .eqv. gpu >= 0, 'the flops on the GPU')
    call check(gpu >= 0 .or. counters%device_bytes == 0, 'the bytes on the bus')
    call dla_matrix_destroy(b)

    layout%memory = DLA_MEMORY_DEVICE
    call dla_matrix_wrap(dla_world(), DLA_F64, n, n, on_host, n, b, layout=layout, info=info)
    call check(info == merge(DLA_ERR_ARGUMENT, DLA_ERR_DEVICE, gpu >= 0), 'a host array is not on the GPU')
    call dla_distribute(DLA_F64, n, n, on_host, n, n, layout=layout, info=info)
    call check_refused(info, 'host''s memory')
    call dla_matrix_destroy(a)
    call dla_matrix_destroy(c)
  end subroutine

  ! The entry points of the first release, whose derived types end sooner.
  subroutine as_released()
    external :: dla_matrix_create_f08, dla_matrix_layout_f08, dla_counters_get_f08
    type(dla_matrix) :: a
    integer :: layout(5), info
    integer(c_int64_t) :: counters(10)

    layout = [2, 3, 0, 0, 77]
    call dla_matrix_create_f08(dla_world(), DLA_F64, n, n, a, layout, info)
    call check(info == DLA_OK, 'what follows an old layout is not read')
    call dla_matrix_layout_f08(a, layout, info)
    call check(all(layout == [2, 3, 0, 0, 77]), 'nor written')
    counters = 77
    call dla_counters_get_f08(counters, ' ', info)
    call check(info == DLA_OK .and. counters(1) /= 77 .and. all(counters(9:) == 77), 'nor what follows old counters')
    call dla_matrix_destroy(a)
  end subroutine
end program

subroutine in_fortran_77(expected)
  implicit none
  include 'dla.inc'
  integer :: expected, grid, layout, a, b, gpu, memory, rows, cols, ld, report, bytes, info
  integer(selected_int_kind(18)) :: address
  double precision :: entry

  call dla_world(grid, info)
  call dla_grid_device(grid, gpu, info)
  call check(gpu >= 0 .eqv. expected == DLA_MEMORY_DEVICE, 'the device')
  call dla_layout_create(2, 2, 0, 0, layout, info)
  call dla_layout_get_memory(layout, memory, info)
  call check(memory == DLA_MEMORY_HOST, 'the default memory')
  call dla_layout_set_memory(grid, DLA_MEMORY_DEVICE, info)
  call check_refused(info, 'a layout')
  call dla_layout_set_memory(layout, DLA_MEMORY_DEVICE, info)
  call dla_matrix_create(grid, DLA_F64, 7, 7, layout, a, info)
  call dla_matrix_layout(a, layout, info)
  call dla_layout_get_memory(layout, memory, info)
  call check(memory == expected, 'the memory of a matrix')
  call dla_matrix_fill_constant(a, 3d0, info)
  call dla_matrix_local(a, address, rows, cols, ld, info)
  call dla_matrix_wrap(grid, DLA_F64, 7, 7, layout, %val(address), ld, b, info)
  call dla_matrix_get(b, 7, 7, entry, info)
  call check(info == DLA_OK .and. abs(entry - 3) < 1d-12, 'a wrapped address')
  call dla_report_create(report, info)
  call dla_counters_get(' ', report, info)
  call dla_report_get_integer(report, 'device_bytes', bytes, info)
  call check(info == DLA_OK .and. (gpu >= 0 .or. bytes == 0), 'the counters')
end subroutine
