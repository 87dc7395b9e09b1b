! The handle of a spawned grid ends with the grid.
program spawning
  use dla
  implicit none
  type(dla_grid) :: grid, stale
  character(6) :: backend

  call dla_init()
  call dla_backend(backend)
  grid = dla_spawned_grid()
  if (grid%handle == 0) call dla_grid_spawn(dla_world(), 1, grid)
  call check(dla_grid_size(grid) == merge(1, 2, backend == 'serial'), 'the grown grid')
  stale = grid
  call dla_grid_release(grid)
  call check(dla_grid_size(stale) == -1, 'released')
  if (backend == 'serial') call dla_grid_spawn(dla_world(), 1, stale)
  call dla_finalize()
  call check(dla_grid_size(stale) == -1, 'ended with the library')
end program
