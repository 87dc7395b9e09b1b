! The module's arrays: too short, exactly long enough, and sections.
program arrays
  use dla
  implicit none
  integer, parameter :: dp = kind(0d0), n = 5
  real(dp) :: labels(n, n), x(2*n, 2*n), w(n*n)
  target :: x, w
  type(dla_grid) :: world
  type(dla_matrix) :: a
  integer :: me, info, i, j

  call dla_init()
  world = dla_world()
  me = dla_grid_rank(world)
  labels = reshape([((10*i + j, i=1, n), j=1, n)], [n, n])
  call dla_matrix_create(world, DLA_F64, n, n, a, dla_layout(2, 1))
  call transfers()
  call remote_access()
  call wrapping()
  call collectives()
  call bands()
  call spectra()
  call pivots()
  call dla_finalize()

contains

  subroutine transfers()
    real(dp), allocatable :: on_root(:, :)

    call dla_matrix_scatter(a, DLA_ALL_RANKS, w(:n*n - merge(1, 0, me == 0)), n, info)
    call check_refused(info, 'data has 24 elements, and the call needs 25')
    call dla_matrix_scatter(a, 0, transpose(labels), n)
    x = 0
    call dla_matrix_gather(a, DLA_ALL_RANKS, x(2::2, n:1:-1), n)
    call check(all(x(2::2, n:1:-1) == transpose(labels)) .and. sum(x) == sum(labels), 'a gather into a section')
    call from_assumed_size(labels)
    w = 0
    call dla_matrix_gather(a, 0, w(:7), n, info)
    call check_refused(info, 'data has 7 elements')
    call dla_matrix_gather(a, 0, w(1), n, info)
    call check_refused(info, 'data has 1 element,')
    allocate (on_root(n, merge(n, 0, me == 0)))
    call dla_matrix_gather(a, 0, on_root(:, :0), n, info)
    call check_refused(info, 'data has 0 elements')
    call check(all(w == 0), 'a refused gather writes nothing')
    call dla_matrix_gather(a, 0, on_root, n)
    if (me == 0) call check(all(on_root == labels), 'an array that only the root has')
    call dla_matrix_gather_rows(a, [4], 2, w, 2, info)
    call check_refused(info, 'row_list has 1 element,')
    call dla_matrix_gather_rows(a, [4, 1], 2, w(:3*n - 2), 3, info)
    call check_refused(info, 'needs 14')
    call dla_matrix_gather_rows(a, [4, 1], 2, w(:3*n - 1), 3)
    call check(all(w(13:15) == [45, 15, 0]), 'a last column without its padding')
    call dla_matrix_scatter_rows(a, [4, 1], 2, w(:9), 2, info)
    call check_refused(info, 'needs 10')
    call dla_permute_rows(DLA_NO_TRANS, [2, 1, 3, 4], a, info)
    call check_refused(info, 'order has 4 elements')
    call dla_permute_cols(DLA_NO_TRANS, [2, 1, 3, 4], a, info)
    call check_refused(info, 'order has 4 elements')
  end subroutine

  subroutine from_assumed_size(whole)
    real(dp), intent(in) :: whole(-2:*)

    call dla_matrix_scatter(a, 0, whole, n)
  end subroutine

  subroutine remote_access()
    type :: node
      integer :: number, row
      real(dp) :: load, value
    end type
    type(node), target :: nodes(2)
    integer :: rows(3), choice(2)

    rows = [5, 3, 1]
    choice = [3, 1]
    nodes = [node(7, 2, 0, -1), node(8, 4, 0, -2)]
    x = 0
    w = 0
    call dla_access_begin(a, DLA_ACCESS_DEFERRED)
    call dla_get(a, 2, 3, 2, 3, x(1:2, 1:5:2), 2)
    call dla_get(a, 1, 1, 1, n, x(9, :n), 1)
    call dla_get_indexed(a, rows(choice), [2], 2, 1, w(:2), 2)
    call dla_get(a, 1, 1, 2, 1, x(7, :2), 2, info)
    call check_refused(info, 'contiguous')
    call dla_get_indexed(a, [1, 2], [1], 2, 1, nodes%value, 2, info)
    call check_refused(info, 'contiguous')
    call dla_get(a, 1, 1, 2, 2, w(:3), 2, info)
    call check_refused(info, 'buffer has 3 elements')
    call dla_put(a, 1, 1, 2, 2, w(:3), 2, info)
    call check_refused(info, 'buffer has 3 elements')
    call dla_accumulate(a, 1, 1, 2, 2, w(:3), 2, info)
    call check_refused(info, 'buffer has 3 elements')
    call dla_combine(a, DLA_COMBINE_MAX, 1, 1, 2, 2, w(:3), 2, info)
    call check_refused(info, 'buffer has 3 elements')
    call dla_put_indexed(a, [1], [1, 2], 2, 2, w, 2, info)
    call check_refused(info, 'row_list has 1')
    call dla_accumulate_indexed(a, [1, 2], [1], 2, 2, w, 2, info)
    call check_refused(info, 'col_list has 1')
    call dla_combine_indexed(a, DLA_COMBINE_MIN, [1, 2], [1, 2], 2, 2, w(:3), 2, info)
    call check_refused(info, 'buffer has 3 elements')
    call dla_access_fence(a)
    call check(all(x(1:2, 1:5:2) == labels(2:3, 3:5)) .and. all(x(9, :n) == labels(1, :)), 'deferred gets')
    call check(count(x /= 0) == 6 + n .and. all(w(:3) == [12, 52, 0]), 'what they leave alone')
    call dla_put_indexed(a, nodes%row, rows(choice(2:)), 2, 1, nodes%value, 2)
    call dla_put_indexed(a, rows(choice), [4], 2, 1, labels(choice, 1), 2)
    call dla_access_end(a)
    call dla_matrix_gather(a, DLA_ALL_RANKS, w, n)
    call check(all(w(16:) == [31, 24, 34, 44, 11, 15, -1, 35, -2, 55]), 'components and vector subscripts')

    call dla_access_begin(a, DLA_ACCESS_IMMEDIATE, info)
    if (info /= DLA_ERR_UNSUPPORTED) then
      call dla_get(a, 1, 1, 2, 1, nodes%value, 2)
      call check(all(nodes%value == [11, 21] .and. nodes%load == 0), 'an immediate get into any section')
      call dla_access_end(a)
    end if
    call dla_access_begin(a, DLA_ACCESS_PAIRWISE)
    call dla_access_post(a, [me], 2, info)
    call check_refused(info, 'origins has 1')
    call dla_access_start(a, [me], 2, info)
    call check_refused(info, 'owners has 1')
    call dla_access_end(a)
  end subroutine

  subroutine wrapping()
    type(dla_matrix) :: b, c
    complex(dp), target :: z(n, n)
    real(dp), pointer :: local(:, :)
    integer :: rows, cols

    call dla_layout_local_size(world, n, n, rows, cols, dla_layout(1, 1))
    x = 0
    call dla_matrix_wrap(world, DLA_F64, n, n, x(2:rows + 1, 1:2*cols:2), rows, b, dla_layout(1, 1))
    call dla_matrix_fill_constant(b, 5d0)
    call check(all(x(2:rows + 1, 1:2*cols:2) == 5) .and. sum(x) == 5*rows*cols, 'a section is wrapped in place')
    call dla_matrix_local(b, local)
    call dla_matrix_wrap(world, DLA_F64, n, n, local, rows, c, dla_layout(1, 1))
    call dla_scale(2d0, c)
    call check(sum(x) == 10*rows*cols, 'and so is a pointer to it')
    call dla_matrix_wrap(world, DLA_F64, n, n, x(::merge(2, 1, me == 0), :), n, b, dla_layout(1, 1), info)
    call check_refused(info, 'contiguous')
    call dla_matrix_wrap(world, DLA_F64, n, n, x(:, n:1:-1), 2*n, b, dla_layout(1, 1), info)
    call check_refused(info, 'contiguous')
    call dla_matrix_wrap(world, DLA_F64, n, n, z%im, n, b, dla_layout(1, 1), info)
    call check_refused(info, 'contiguous')
    call dla_matrix_wrap(world, DLA_F64, n, n, w(:rows*cols - 1), rows, b, dla_layout(1, 1), info)
    call check_refused(info, 'the call needs')
    call dla_matrix_wrap(world, DLA_C128, n, n, x, n, b, info=info)
    call check_refused(info, 'the type of data is REAL*8; it must be COMPLEX*16')
    call dla_set_progress(never_called, w(::2), info)
    call check_refused(info, 'contiguous')
  end subroutine

  subroutine collectives()
    character(3) :: word
    logical :: flags(2)
    complex(dp) :: z(2)

    x = 1
    call dla_grid_sum(world, DLA_SCOPE_ALL, DLA_F64, x(3, :), 2*n - 1)
    call check(all(x(3, :9) == dla_grid_size(world)) .and. x(3, 10) == 1 .and. all(x(4, :) == 1), 'a sum of a row')
    call dla_grid_sum(world, DLA_SCOPE_ALL, DLA_F64, w(:2), 3, info)
    call check_refused(info, 'data has 2 elements')
    call dla_grid_max(world, DLA_SCOPE_ALL, DLA_F32, w, 2, info)
    call check_refused(info, 'REAL*8; it must be REAL*4')
    call dla_grid_min(world, DLA_SCOPE_ALL, DLA_I64, [1, 2], 1, info)
    call check_refused(info, 'INTEGER*4; it must be INTEGER*8')
    z = (1, 2)
    call dla_grid_sum(world, DLA_SCOPE_ALL, DLA_F64, z, 4)
    call check(all(z == dla_grid_size(world)*(1, 2)), 'complex numbers as pairs')
    word = merge('yes', 'no ', me == 0)
    flags = me == 0
    call dla_grid_broadcast(world, DLA_SCOPE_ALL, 0, DLA_BYTE, word, 3)
    call dla_grid_broadcast(world, DLA_SCOPE_ALL, 0, DLA_I32, flags, 2)
    call check(word == 'yes' .and. all(flags), 'broadcasts of other types')
    call dla_grid_broadcast(world, DLA_SCOPE_ALL, 0, DLA_BYTE, flags, 9, info)
    call check_refused(info, 'the call needs 3')
  end subroutine

  subroutine bands()
    type(dla_matrix) :: b

    call dla_matrix_create_band(world, DLA_F64, n, 2, 1, b)
    call dla_band_scatter(b, 0, w(:4*n - 1), 4, info)
    call check_refused(info, 'needs 20')
    call dla_band_gather(b, 0, w(:4*n - 1), 4, info)
    call check_refused(info, 'needs 20')
    call dla_band_scatter_diagonal(b, -2, 0, w(:2), info)
    call check_refused(info, 'needs 3')
    call dla_band_gather_diagonal(b, 1, 0, w(:3), info)
    call check_refused(info, 'needs 4')
    call dla_band_scatter_diagonal(b, -2, 0, labels(1, :3))
    call dla_band_gather(b, DLA_ALL_RANKS, x(:4, :n), 4)
    call dla_band_gather_diagonal(b, -2, DLA_ALL_RANKS, w(:3))
    call check(all(x(4, :3) == [11, 12, 13] .and. w(:3) == [11, 12, 13]), 'a diagonal')
  end subroutine

  subroutine spectra()
    type(dla_matrix) :: b, wide, vectors
    type(dla_factors) :: f
    type(dla_eigh_options), parameter :: interval = dla_eigh_options(subset=DLA_SUBSET_INTERVAL, lower=0, upper=2)
    real :: single(n)
    integer :: found
    external :: dla_eigh_f08d

    call dla_matrix_fill_identity(a)
    call dla_matrix_create_like(a, DLA_F64, b)
    call dla_matrix_fill_identity(b)
    w = 0
    call dla_eigh(a, w(:merge(n - 1, n, me == 0)), a, info=info)
    call check_refused(info, 'values has 4 elements, and the call needs 5')
    call dla_eigh(a, single(:2), options=interval, info=info)
    call check_refused(info, 'needs 5')
    call dla_matrix_create(world, DLA_F64, n, 2, vectors)
    call dla_eigh(a, w(:1), vectors, interval, info=info)
    call check_refused(info, 'needs 2')
    call dla_eigh_generalized(DLA_FORM_AX_LBX, a, b, w(1:0), info=info)
    call check_refused(info, 'values has 0 elements')
    call dla_factor(b, DLA_CHOLESKY, f)
    call dla_eigh_factored(DLA_FORM_AX_LBX, a, f, w(:3), info=info)
    call check_refused(info, 'values has 3 elements')
    call dla_matrix_view(a, 1, 1, 3, n, wide)
    call dla_svd(wide, w(:2), info=info)
    call check_refused(info, 'needs 3')
    call check(all(w == 0), 'refused calls write nothing')
    call dla_svd(wide, w(1:5:2))
    call dla_eigh(a, w(8:6:-2), options=dla_eigh_options(subset=DLA_SUBSET_INDEX, first=2, count=2))
    call check(all(abs(w(:9) - [1, 0, 1, 0, 1, 1, 0, 1, 0]) < 1e-14), 'values in sections')
    call dla_matrix_fill_identity(b)
    call dla_density(b, 3, w(:2), a, info)
    call check_refused(info, 'weights has 2 elements')
    single = [3, 9, 2, 9, 1]
    call dla_density(b, 3, single(::2), a)
    call dla_svd_largest(a, 2, w(:1), info=info)
    call check_refused(info, 'needs 2')
    call dla_svd_largest(a, 2, w(:2), options=dla_svd_options(iteration_tolerance=1d-9))
    call check(all(abs(w(:2) - [3, 2]) < 1e-14), 'REAL weights in a section')
    ! The released entry point, whose options end after `upper`.
    call dla_eigh_f08d(a, w, vectors, [0, DLA_SUBSET_INDEX, n, 1, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1], found, info)
    call check(info == 0 .and. found == 1 .and. abs(w(1) - 3) < 1e-14, 'the first fields alone')
  end subroutine

  subroutine pivots()
    type(dla_matrix) :: tall
    type(dla_factors) :: f, again
    integer :: list(2*n), rows, cols

    call dla_matrix_create(world, DLA_F64, n, 3, tall, dla_layout(1, 1))
    call dla_matrix_fill_random(tall, 1)
    call dla_factor(tall, DLA_LU, f)
    list = 0
    call dla_factors_pivots(f, list(:2), info)
    call check_refused(info, 'needs 3')
    call dla_factors_permutation(f, list(:4), info)
    call check_refused(info, 'needs 5')
    call dla_factors_unwrap(f, DLA_AS_LAPACK, list(:2), info=info)
    call check_refused(info, 'needs 3')
    call check(all(list == 0), 'refused calls write no pivots')
    call dla_factors_pivots(f, list(1:5:2))
    call dla_factors_unwrap(f, DLA_AS_LAPACK, list(2:6:2))
    call check(all(list(1:5:2) == list(2:6:2) .and. list(1:5:2) > 0) .and. all(list(7:) == 0), 'pivots in sections')
    call dla_factors_wrap(tall, DLA_LU, DLA_AS_LAPACK, -1, again, pivots=list(1:3:2), info=info)
    call check_refused(info, 'pivots has 2 elements')
    call dla_layout_local_size(world, 3, 3, rows, cols, dla_layout(1, 1))
    call dla_factors_unwrap(f, DLA_AS_SCALAPACK, list(:rows - 1), info=info)
    call check_refused(info, 'the call needs')
    call dla_factors_unwrap(f, DLA_AS_SCALAPACK, list(:rows))
    call dla_factors_wrap(tall, DLA_LU, DLA_AS_SCALAPACK, -1, again, pivots=list(:rows))

    call dla_factor(tall, DLA_QR, f)
    call dla_factors_permutation(f, list(:3))
    call dla_factors_unwrap(f, DLA_AS_LAPACK, scalars=w(:2), info=info)
    call check_refused(info, 'scalars has 2 elements')
    call dla_factors_unwrap(f, DLA_AS_SCALAPACK, scalars=w(:cols))
    call dla_factors_wrap(tall, DLA_QR, DLA_AS_LAPACK, -1, again, scalars=[1.0, 1.0, 1.0], info=info)
    call check_refused(info, 'the type of scalars')
  end subroutine

  subroutine never_called()
    call check(.false., 'a callback that was refused')
  end subroutine
end program
