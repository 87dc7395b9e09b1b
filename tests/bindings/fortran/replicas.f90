! LAPACK's argument lists with arrays that are not declared distributed, and so must be the same on all ranks.
program replicas
  use dla
  implicit none
  integer, parameter :: n = 70
  double precision :: a(n, n), b(n, 2), c(n, 2), work(1)
  integer :: ipiv(n), info, me, ranks

  call dla_init()
  me = dla_grid_rank(dla_world())
  ranks = dla_grid_size(dla_world())
  if (ranks > 1) call differences()
  call unread_entries('L')
  call unread_entries('U')
  call unread_results()
  call with_interfaces(ranks > 1)
  call dla_finalize()

contains

  subroutine reset()
    integer :: i

    a = 0
    do i = 1, n
      a(i, i) = 4
      ipiv(i) = i
    end do
    b = 1
  end subroutine

  subroutine differences()
    call reset()
    if (me == ranks - 1) a(n, n - 1) = 1
    call dla_dgesv(n, 2, a, n, ipiv, b, n, info)
    call check(info == -3 .and. all(b == 1) .and. a(n, n - 1) == merge(1, 0, me == ranks - 1), 'another A')
    call check_message('argument 3 differs between ranks')
    call dla_dgetrf(n, n, a, n, ipiv, info)
    call check(info == -3, 'another A to factor')
    call dla_dgetrs('N', n, 2, a, n, ipiv, b, n, info)
    call check(info == -4, 'other factors')
    call dla_dpotrf('L', n, a, n, info)
    call check(info == -3, 'another lower triangle')
    call dla_dgels('N', n, n, 2, a, n, b, n, work, 1, info)
    call check(info == -5, 'another design')
    call reset()
    if (me == 0) ipiv(1) = 2
    call dla_dgetrs('N', n, 2, a, n, ipiv, b, n, info)
    call check(info == -6, 'other pivots')
    if (me == 0) b(1:9:8, 1) = -1
    call dla_dgesv(n, 2, a, n, ipiv, b, n, info)
    call check(info == -6, 'two other signs')
    b = 1
    b(n, 2) = me
    call dla_dgesv(n, 2, a, n, ipiv, b, n, info)
    call check(info == -6, 'another B')
    call dla_dposv('U', n, 2, a, n, b, n, info)
    call check(info == -6, 'another B for a definite system')
    call dla_dpotrs('U', n, 2, a, n, b, n, info)
    call check(info == -6, 'another B for Cholesky''s factors')
  end subroutine

  ! Each rank keeps what it has in the other triangle.
  subroutine unread_entries(uplo)
    character, intent(in) :: uplo
    logical :: other(n, n)
    integer :: i, j

    call reset()
    other = reshape([((merge(i < j, i > j, uplo == 'L'), i=1, n), j=1, n)], [n, n])
    where (other) a = 100 + me
    call dla_dposv(uplo, n, 2, a, n, b, n, info)
    call check(info == 0 .and. all(b == 0.25), 'a system in triangle ' // uplo)
    call check(all((a == 100 + me) .eqv. other) .and. sum(a, .not. other) == 2*n, 'the other triangle')
  end subroutine

  subroutine unread_results()
    call reset()
    c = me
    call dla_dgemm('N', 'N', n, 2, n, 1d0, a, n, b, n, 0d0, c, n)
    call check(all(c == 4), 'a product with beta = 0')
    b(3:, :) = me
    call dla_dgels('N', 2, n, 2, a, n, b, n, work, 1, info)
    call check(info == 0 .and. all(b(:2, :) == 0.25) .and. all(b(3:, :) == 0), 'rows of B that only receive')
  end subroutine
end program

! dla.inc declares these calls, and lets a program that was written for LAPACK declare them too.
subroutine with_interfaces(has_several_ranks)
  implicit none
  include 'dla.inc'
  external dla_dgesv
  logical, intent(in) :: has_several_ranks
  double precision, target :: x(4, 4)
  double precision :: b(2), c(2)
  complex(kind(0d0)) :: z(1)
  real :: single(2)
  integer(selected_int_kind(18)) :: wide(2)
  integer :: ipiv(2), info

  x = 0
  x(1:3:2, 1:2) = reshape([1, 3, 2, 4], [2, 2])
  b = [3, 7]
  call dla_dgemm('N', 'N', 2, 1, 2, 2.0, x(1:3:2, :), 2, b, 2, 0, c, 2)
  call check(all(c == [34, 74]), 'a REAL and an INTEGER for alpha and beta')
  call dla_dgemm('N', 'N', 2, 1, 1, 1d0, b, 2, x(1, 1), 1, 0d0, z, 2)
  call check(z(1) == (3, 7), 'a complex array as pairs')
  call dla_dgesv(3, 1, x, 4, ipiv, x(:, 4), 4, info)
  call check(info == -5, 'a short IPIV')
  call dla_dgesv(2, 2, x(1:3:2, 1:2), 2, ipiv, b, 2, info)
  call check(info == -6, 'a short B')
  call dla_dgesv(2, 1, x(1:3:2, 1:2), 2, ipiv, single, 2, info)
  call check(info == -6, 'a REAL B')
  call dla_dgesv(2, 1, x(1:3:2, 1:2), 2, wide, b, 2, info)
  call check(info == 0 .and. all(wide == 2) .and. all(abs(b - 1) < 1d-14) .and. x(1, 1) == 3, 'a section')
  call dla_dgels('N', 2, 2, 1, c, 2, c, 2, b, -1, info)
  call check(info == 0 .and. b(1) == 1, 'a query, whose arrays do not count')
  if (.not. has_several_ranks) return
  call dla_distribute(0, DLA_F64, 2, 2, 0, x(:2, :2), 2, 2, info)
  call check_refused(info, 'contiguous')
  call dla_distribute(0, DLA_F64, 2, 2, 0, x, 4, 4, info)
  call dla_dgetrf(2, 2, x(:2, :), 4, ipiv, info)
  call check(info == -3, 'a section of a distributed array')
  call dla_undistribute(x, info)
end subroutine
