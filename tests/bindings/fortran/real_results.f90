! A complex result fits a real variable if its imaginary part is rounding error, whatever the layout.
program real_results
  use dla
  implicit none
  integer :: n, block

  call dla_init()
  do n = 2, 9
    do block = 1, 2
      call hermitian(DLA_C128, n, dla_layout(block, 1), 1d-13)
      call hermitian(DLA_C64, n, dla_layout(1, block), 1d-4)
    end do
  end do
  call thresholds()
  call dla_finalize()

contains

  subroutine hermitian(type, n, layout, tolerance)
    integer, intent(in) :: type, n
    type(dla_layout), intent(in) :: layout
    double precision, intent(in) :: tolerance
    type(dla_matrix) :: p, h, product
    type(dla_factors) :: f
    double precision :: energy, other, square, phase
    integer :: info

    call dla_matrix_create(dla_world(), type, n, n, p, layout)
    call dla_matrix_create_like(p, type, h)
    call dla_matrix_create_like(p, type, product)
    call dla_matrix_fill_random(p, 1)
    call dla_matrix_fill_random(h, 2)
    call dla_inner_product(p, h, energy, info)
    call check(info == DLA_ERR_RANGE, 'a complex product')
    call dla_mirror_triangle(DLA_LOWER, DLA_CONJ_TRANS, p)
    call dla_mirror_triangle(DLA_LOWER, DLA_CONJ_TRANS, h)
    call dla_inner_product(p, h, energy)
    call dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1d0, p, h, 0d0, product)
    call dla_trace(product, other)
    call check(abs(energy - other) < tolerance*n, 'trace(P H) in two ways')
    call dla_inner_product(p, p, square)
    call dla_add(DLA_NO_TRANS, -energy/square, p, 1d0, h)
    call dla_inner_product(p, h, energy)
    call check(abs(energy) < tolerance*n, 'a real part that cancels as well')
    call dla_factor(p, DLA_LU, f)
    call dla_log_determinant(f, other, phase)
    call check(abs(abs(phase) - 1) < tolerance, 'the sign of a determinant')
  end subroutine

  subroutine thresholds()
    type(dla_matrix) :: a
    type(dla_vector) :: x, y
    double precision :: d
    integer :: info

    call dla_matrix_create(dla_world(), DLA_C128, 2, 2, a, dla_layout(1, 1))
    call dla_matrix_scatter(a, 0, [(1d0, 0d0), (0d0, 1d-17), (0d0, 0d0), (1d0, 1d-6)], 2)
    call dla_matrix_view_col(a, 1, x)
    call dla_matrix_view_col(a, 2, y)
    call dla_matrix_get(a, 2, 2, d, info)
    call check(info == DLA_ERR_RANGE, 'a small imaginary part that is no rounding error')
    call dla_matrix_get(a, 2, 1, d)
    call check(d == 0, 'an entry of rounding error')
    call dla_dotc(x, y, d)
    call dla_dot(x, y, d)
    call check(abs(d) < 1d-16, 'orthogonal vectors')
    call dla_scale(1d-30, a)
    call dla_trace(a, d, info)
    call check(info == DLA_ERR_RANGE, 'a complex result in small units')
  end subroutine
end program
