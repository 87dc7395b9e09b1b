! Handles between C and Fortran.
program mixed
  use, intrinsic :: iso_c_binding
  use dla
  implicit none
  interface
    integer(c_int) function make_identity(grid, n) bind(c)
      import
      integer(c_int), value :: grid, n
    end function
    integer(c_int) function destroy_matrix(handle) bind(c)
      import
      integer(c_int), value :: handle
    end function
    logical(c_bool) function handles_end_with_objects() bind(c)
      import
    end function
    type(c_ptr) function local_data(handle) bind(c)
      import
      integer(c_int), value :: handle
    end function
  end interface
  type(dla_grid) :: world
  type(dla_matrix) :: a, part
  real(c_double), pointer :: local(:, :)
  real(c_double) :: trace
  integer :: handle, info

  call dla_init()
  world = dla_world()
  a = dla_matrix(make_identity(world%handle, 5))
  call dla_trace(a, trace)
  call check(trace == 5, 'a matrix from C')
  call dla_matrix_local(a, local)
  if (size(local) > 0) call check(c_associated(local_data(a%handle), c_loc(local(1, 1))), 'one storage')
  call dla_matrix_view(a, 1, 1, 3, 2, part)
  call check(destroy_matrix(part%handle) == 3, 'a matrix from Fortran')
  handle = make_identity(world%handle, 1) ! which may get the same address
  call dla_scale(2d0, part, info)
  call check(info == DLA_ERR_ARGUMENT, 'destroyed in C')
  call check(destroy_matrix(handle) == 1, 'its successor')
  handle = a%handle
  call dla_matrix_destroy(a)
  call check(destroy_matrix(handle) == -1, 'destroyed in Fortran')
  call check(logical(handles_end_with_objects()), 'every kind, destroyed in C')
  call dla_finalize()
end program
