! Eigenvalues are complex whatever the matrix is, and a singular pencil has them too.
program nonsymmetric
  use dla
  implicit none
  type(dla_matrix) :: a, b, t, z, v
  complex(kind(1d0)) :: w(3)
  complex :: narrow(6)
  double precision :: beta(3), conditions(2), norm
  integer :: leading, info

  call dla_init()
  call dla_matrix_create(dla_world(), DLA_F64, 3, 3, a)
  call dla_matrix_create_like(a, DLA_F64, b)
  call dla_matrix_create_like(a, DLA_F64, t)
  call dla_matrix_create_like(a, DLA_F64, z)
  call dla_matrix_create_like(a, DLA_C128, v)
  call dla_matrix_scatter(a, 0, [1d0, 2d0, 0d0, -2d0, 1d0, 0d0, 0d0, 0d0, -3d0], 3)
  call dla_asymmetry(DLA_TRANS, a, norm)
  call check(abs(norm - 2) < 1d-15, 'the asymmetry')

  call dla_eig(a, w, right=v, conditions=conditions, options=dla_eig_options(first=2))
  call check(all(abs(w - [(-3, 0), (1, -2), (1, 2)]) < 1d-14), 'sorted values')
  call check(all(abs(conditions - 1) < 1d-14), 'the conditions of a normal matrix')
  call dla_eig(a, w, conditions=conditions, info=info)
  call check_refused(info, 'conditions has 2 elements')
  narrow = 0
  call dla_eig(a, narrow(::2), options=dla_eig_options(descending=1))
  call check(all(abs(narrow - [(1, 2), (0, 0), (1, -2), (0, 0), (-3, 0), (0, 0)]) < 1e-6), 'a COMPLEX section')

  call dla_schur(a, w, t, z, dla_schur_options(DLA_LEFT_HALF_PLANE), leading)
  call check(leading == 1 .and. abs(w(1) + 3) < 1d-14, 'the stable eigenvalue first')
  call dla_schur_reorder(t, [0, 0, 1], w, z, leading)
  call check(leading == 2 .and. abs(w(3) + 3) < 1d-14, 'a pair selected by one')

  call dla_matrix_fill_identity(b)
  call dla_lyapunov(DLA_CONTINUOUS, a, b, t)
  call dla_trace(t, norm)
  call check(abs(norm - 5d0 / 6) < 1d-14, 'Lyapunov')
  call dla_expm(a, t)
  call dla_logm(t, t)
  call dla_add(DLA_NO_TRANS, -1d0, a, 1d0, t)
  call dla_norm(DLA_NORM_MAX, t, norm)
  call check(norm < 1d-13, 'the logarithm of the exponential')

  call dla_matrix_scatter(b, 0, [2d0, 0d0, 0d0, 0d0, 2d0, 0d0, 0d0, 0d0, 0d0], 3)
  call dla_eig_generalized(a, b, w, beta)
  call check(beta(3) == 0 .and. abs(w(1) / beta(1) - (0.5, -1)) < 1d-14, 'an infinite eigenvalue')
  beta = -1
  call dla_qz(b, b, w, beta, info=info)
  call check(info == DLA_ERR_SINGULAR .and. count(beta == 0) == 1, 'a singular pencil')
  call classic(a%handle)
  call dla_finalize()
end program

subroutine classic(a)
  implicit none
  include 'dla.inc'
  integer :: a, info, leading
  complex(kind(1d0)) :: w(3)
  double precision :: reals(6)

  call dla_eig(a, w, 0, 0, 0, 0, info)
  call check(info == 0 .and. abs(w(3) - (1, 2)) < 1d-14, 'values alone')
  call dla_eig(a, reals, 0, 0, 0, 0, info)
  call check_refused(info, 'COMPLEX')
  call dla_qz(a, a, 0, 0, 0, 0, 0, 0, 0, leading, info)
  call check(info == 0 .and. leading == 0, 'no results')
end subroutine
