! The scalars of one call may differ in type and kind.
program kinds
  use dla
  implicit none
  type(dla_matrix) :: a, c
  type(dla_factors) :: f
  complex(kind(0d0)) :: entry
  complex :: phase
  double precision :: log_magnitude
  real :: rcond

  call dla_init()
  call dla_matrix_create(dla_world(), DLA_C128, 3, 3, a)
  call dla_matrix_create_like(a, DLA_C128, c)
  call dla_matrix_fill_identity(a)
  call dla_scale(2, a)
  call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 0.1d0, a, a, 0, c)
  call expect((0.4d0, 0d0), 'double and integer')
  call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, (0, 1), a, a, 2.5d0, c)
  call expect((1d0, 4d0), 'complex and double')
  call dla_add(DLA_NO_TRANS, -1, a, (0d0, 0.1d0), c)
  call expect((-2.4d0, 0.1d0), 'integer and double complex')
  call dla_herk(DLA_LOWER, DLA_NO_TRANS, 0.5, a, 0d0, c)
  call expect((2d0, 0d0), 'single and double')
  call dla_her2k(DLA_LOWER, DLA_NO_TRANS, (1d0, 3d0), a, a, 0.25, c)
  call expect((8.5d0, 0d0), 'double complex and single')

  call dla_scale((0, 1), a)
  call dla_factor(a, DLA_LU, f)
  call dla_log_determinant(f, log_magnitude, phase)
  call check(abs(log_magnitude - log(8d0)) < 1d-15 .and. abs(phase - (0, -1)) < 1e-6, 'results of two precisions')
  call dla_rcond(f, DLA_NORM_ONE, 2d0, rcond)
  call check(abs(rcond - 1) < 1e-6, 'an argument and a result')
  call dla_factors_destroy(f)
  call dla_matrix_destroy(a)
  call dla_matrix_destroy(c)
  call dla_finalize()

contains

  subroutine expect(value, what)
    complex(kind(0d0)), intent(in) :: value
    character(*), intent(in) :: what

    call dla_matrix_get(c, 2, 2, entry)
    call check(abs(entry - value) < 1d-15, what)
  end subroutine
end program
