! The lowest energies of a quantum harmonic oscillator, which are 1/2, 3/2, 5/2 and so on.
program oscillator
  use, intrinsic :: iso_fortran_env, only: real64
  use dla
  implicit none
  integer, parameter :: n = 200, levels = 4
  real(real64), parameter :: step = 0.1_real64, pi = acos(-1.0_real64)
  type(dla_matrix) :: h
  real(real64), pointer :: local(:, :)
  real(real64) :: energies(levels)
  integer :: i, j

  call dla_init()
  call dla_matrix_create(dla_world(), DLA_F64, n, n, h)
  call dla_matrix_local(h, local)
  do j = 1, size(local, 2)
    do i = 1, size(local, 1)
      local(i, j) = hamiltonian(dla_matrix_global_row(h, i), dla_matrix_global_col(h, j))
    end do
  end do
  call dla_eigh(h, energies, options=dla_eigh_options(subset=DLA_SUBSET_INDEX, first=1, count=levels))
  if (dla_grid_rank(dla_world()) == 0) print '(a, *(f14.10))', 'energies', energies
  call dla_matrix_destroy(h)
  call dla_finalize()

  if (.not. all(abs(energies - [(i - 0.5_real64, i=1, levels)]) < 1e-9_real64)) error stop 'wrong energies'

contains

  ! In a basis of sinc functions on evenly spaced points.
  real(real64) function hamiltonian(row, col)
    integer, intent(in) :: row, col

    if (row == col) then
      hamiltonian = pi**2/(6*step**2) + (step*(row - n/2))**2/2
    else
      hamiltonian = (-1)**abs(row - col)/(step*(row - col))**2
    end if
  end function
end program
