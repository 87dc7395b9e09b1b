! dla for modern Fortran. The procedures are in C but for a few, which need nothing from Fortran's run-time
! library, so that C programs do without that.
module dla
  use, intrinsic :: iso_c_binding
  implicit none
  private

  ! The component is the Fortran 77 handle.
  type, bind(c), public :: dla_grid
    integer(c_int) :: handle = 0
  end type
  type, bind(c), public :: dla_matrix
    integer(c_int) :: handle = 0
  end type
  type, bind(c), public :: dla_vector
    integer(c_int) :: handle = 0
  end type
  type, bind(c), public :: dla_factors
    integer(c_int) :: handle = 0
  end type

  include 'interfaces.inc'

  public :: dla_matrix_local
  interface dla_matrix_local
    module procedure local_f32, local_f64, local_c64, local_c128, local_address
  end interface

contains

  include 'procedures.inc'

  subroutine local_f32(a, local, info)
    real(c_float), pointer, intent(out) :: local(:, :)
    integer(c_int), parameter :: element = DLA_F32
    include 'local.inc'
  end subroutine

  subroutine local_f64(a, local, info)
    real(c_double), pointer, intent(out) :: local(:, :)
    integer(c_int), parameter :: element = DLA_F64
    include 'local.inc'
  end subroutine

  subroutine local_c64(a, local, info)
    complex(c_float), pointer, intent(out) :: local(:, :)
    integer(c_int), parameter :: element = DLA_C64
    include 'local.inc'
  end subroutine

  subroutine local_c128(a, local, info)
    complex(c_double), pointer, intent(out) :: local(:, :)
    integer(c_int), parameter :: element = DLA_C128
    include 'local.inc'
  end subroutine

  subroutine local_address(a, address, rows, cols, ld, info)
    type(dla_matrix), intent(in) :: a
    type(c_ptr), intent(out) :: address
    integer(c_int), intent(out) :: rows, cols, ld
    integer(c_int), intent(out), optional :: info
    integer(c_int64_t) :: number

    call dla_typed_local(a, DLA_DEFAULT_TYPE, number, rows, cols, ld, info)
    address = transfer(number, address)
  end subroutine
end module
