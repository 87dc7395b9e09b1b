! A self-consistent field loop: a metallic chain in a basis that is not orthogonal, with a mean-field repulsion.
! Groups of ranks take the k-points, and one Fermi level gives all of them their fractional occupations.
program scf
  use, intrinsic :: iso_fortran_env, only: real64
  use dla
  implicit none
  integer, parameter :: sites = 40, bands = 24, kpoints = 4, most_steps = 100
  real(real64), parameter :: pi = acos(-1.0_real64), electrons = 30, repulsion = 2, temperature = 0.05_real64
  type(dla_grid) :: group
  type(dla_matrix) :: h, p, s(kpoints), whole(kpoints), basis(kpoints), orbitals(kpoints)
  real(real64) :: charges(sites), output(sites), energies(bands, kpoints), level, change
  integer :: groups, first, k, kept, step

  call dla_init()
  groups = min(kpoints, dla_grid_size(dla_world()))
  first = mod(dla_grid_rank(dla_world()), groups) + 1
  call dla_grid_split(dla_world(), first, group)
  call dla_matrix_create(group, DLA_C128, sites, sites, h)
  call dla_matrix_create(group, DLA_C128, sites, sites, p)

  ! The overlap never changes, so its orthogonalizer serves every step.
  do k = first, kpoints, groups
    call dla_matrix_create(group, DLA_C128, sites, sites, s(k))
    call dla_matrix_create(group, DLA_C128, sites, sites, whole(k))
    call dla_matrix_create(group, DLA_C128, sites, bands, orbitals(k))
    call assemble(s(k), k, spread(1.0_real64, 1, sites), 0.2_real64)
    call dla_orthogonalizer(s(k), whole(k), kept, dla_eigh_options(overlap_tolerance=1e-8_real64))
    call dla_matrix_view(whole(k), 1, 1, sites, kept, basis(k))
  end do

  charges = electrons/sites
  do step = 1, most_steps
    energies = 0
    do k = first, kpoints, groups
      call assemble(h, k, potential(), -1.0_real64)
      call dla_eigh_projected(h, basis(k), energies(:, k), orbitals(k), &
                              dla_eigh_options(subset=DLA_SUBSET_INDEX, first=1, count=bands))
    end do
    if (dla_grid_rank(group) /= 0) energies = 0
    call dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, energies, size(energies))
    level = fermi_level()

    output = 0
    do k = first, kpoints, groups
      call dla_density(orbitals(k), bands, occupation(energies(:, k), level), p)
      call add_mulliken_charges(s(k))
    end do
    call dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, output, sites)
    change = maxval(abs(output - charges))
    charges = charges + 0.5_real64*(output - charges)
    if (change < 1e-10_real64) exit
  end do
  if (dla_grid_rank(dla_world()) == 0) &
    print '(a, i0, a, f12.8, a, f12.8)', 'steps ', step, ', Fermi level', level, ', electrons', sum(output)

  do k = first, kpoints, groups
    call dla_matrix_destroy(s(k))
    call dla_matrix_destroy(whole(k))
    call dla_matrix_destroy(basis(k))
    call dla_matrix_destroy(orbitals(k))
  end do
  call dla_matrix_destroy(h)
  call dla_matrix_destroy(p)
  call dla_grid_destroy(group)
  call dla_finalize()

  if (step > most_steps) error stop 'no self-consistency'
  if (.not. abs(sum(output) - electrons) < 1e-9_real64) error stop 'the density has lost electrons'

contains

  function potential()
    real(real64) :: potential(sites)
    integer :: i

    potential = [(0.5_real64*cos(2*pi*i/sites), i=1, sites)] + repulsion*(charges - electrons/sites)
  end function

  ! Neighbours are coupled, across the cell's boundary with the Bloch phase.
  subroutine assemble(a, point, diagonal, coupling)
    type(dla_matrix), intent(in) :: a
    integer, intent(in) :: point
    real(real64), intent(in) :: diagonal(sites), coupling
    complex(real64), pointer :: local(:, :)
    integer :: i, j, row, col

    call dla_matrix_local(a, local)
    local = 0
    do j = 1, size(local, 2)
      do i = 1, size(local, 1)
        row = dla_matrix_global_row(a, i)
        col = dla_matrix_global_col(a, j)
        if (row == col) local(i, j) = diagonal(row)
        if (abs(row - col) == 1) local(i, j) = coupling
        if (abs(row - col) == sites - 1) &
          local(i, j) = coupling*exp(cmplx(0, sign(pi, real(row - col, real64))*(2*point - 1)/kpoints, real64))
      end do
    end do
  end subroutine

  ! With two spins, and the k-point's weight.
  elemental real(real64) function occupation(energy, fermi)
    real(real64), intent(in) :: energy, fermi

    occupation = (1 - tanh((energy - fermi)/(2*temperature)))/kpoints
  end function

  real(real64) function fermi_level()
    real(real64) :: low, high
    integer :: halving

    low = minval(energies) - 1
    high = maxval(energies) + 1
    do halving = 1, 60
      fermi_level = (low + high)/2
      if (sum(occupation(energies, fermi_level)) < electrons) then
        low = fermi_level
      else
        high = fermi_level
      end if
    end do
  end function

  ! This rank's part of the diagonal of P S.
  subroutine add_mulliken_charges(overlap)
    type(dla_matrix), intent(in) :: overlap
    complex(real64), pointer :: density(:, :), metric(:, :)
    integer :: i, row

    call dla_matrix_local(p, density)
    call dla_matrix_local(overlap, metric)
    do i = 1, size(density, 1)
      row = dla_matrix_global_row(p, i)
      output(row) = output(row) + real(dot_product(metric(i, :), density(i, :)))
    end do
  end subroutine
end program
