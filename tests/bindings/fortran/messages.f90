! Messages count from 1 here and from 0 in C, whichever rank finds the failure.
program messages
  use, intrinsic :: iso_c_binding
  use dla
  implicit none
  interface
    logical(c_bool) function message_in_c_has(words) bind(c)
      import
      character(kind=c_char) :: words(*)
    end function
  end interface
  type(dla_matrix) :: a, part
  type(dla_vector) :: x, map
  type(dla_factors) :: f
  double precision :: w(5)
  integer :: info, last

  call dla_init()
  last = dla_grid_size(dla_world()) - 1
  call dla_matrix_create(dla_world(), DLA_F64, 5, 5, a, dla_layout(1, 1))
  call dla_matrix_fill_identity(a)
  call dla_matrix_set(a, 4, 2, transfer([-1, -1], 0d0))
  call dla_factor(a, DLA_LU, f, info=info)
  call both('entry (4, 2) of the matrix is NaN', 'entry (3, 1) of the matrix is NaN')
  call dla_matrix_fill_identity(a)
  call dla_matrix_set(a, 2, 2, -1d0)
  call dla_eigh_generalized(DLA_FORM_AX_LBX, a, a, w, info=info)
  call both('b: the matrix is not positive definite: pivot 2 is', 'pivot 1 is')
  call dla_matrix_set(a, 1, 10, 0d0, info)
  call both('col is 10; it must be at least 1 and below 6', 'col is 9; it must be at least 0 and below 5')
  call dla_matrix_view(a, 0, 4, 2, 3, part, info)
  call both('2 x 3 entries from (0, 4) do not fit in a 5 x 5', '2 x 3 entries from (-1, 3) do not fit in a 5 x 5')
  call dla_matrix_gather(a, 7, w, 5, info)
  call both('root is 7; it must be at least 0', 'root is 7; it must be at least 0')
  call dla_matrix_gather_rows(a, [merge(6, 1, dla_grid_rank(dla_world()) == last)], 1, w, 1, info)
  call both('a listed row is 6', 'a listed row is 5')
  call dla_permute_rows(DLA_NO_TRANS, [1, 3, 3, 4, 5], a, info)
  call both('order lists 3 twice', 'order lists 2 twice')
  call dla_eigh(a, w, options=dla_eigh_options(subset=DLA_SUBSET_INDEX, first=5, count=2), info=info)
  call both('2 eigenvalues from number 5 on', '2 eigenvalues from number 4 on')
  call dla_matrix_view_col(a, 1, x)
  call dla_vector_create_like(x, DLA_F64, map)
  call dla_matrix_scatter(dla_vector_matrix(map), 0, [1d0, 1d0, 1d0, 2.5d0, 1d0], 5)
  call dla_vector_take(x, map, x, info)
  call both('entry 4 of map is 2.5; it must be a whole number, at least 1 and below 6', 'entry 3 of map is 1.5')
  call dla_matrix_read(dla_world(), 'entry (1, 2) %1ld.npy', DLA_F64, part, info=info)
  call both('entry (1, 2) %1ld.npy', 'entry (1, 2) %1ld.npy')
  if (last > 0) then
    call dla_matrix_get(a, merge(3, 1, dla_grid_rank(dla_world()) == last), 1, w(1), info)
    call both('row differs between ranks, from 1 to 3', 'from 0 to 2')
  end if
  call dla_finalize()

contains

  subroutine both(in_fortran, in_c)
    character(*), intent(in) :: in_fortran, in_c

    call check_message(in_fortran)
    call check(logical(message_in_c_has(in_c // c_null_char)), 'C reads ' // in_c)
  end subroutine
end program
