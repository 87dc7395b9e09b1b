! Rank 0 leaves a job whose first call has started dla. The argument says how.
program leaving
  use dla
  implicit none
  double precision :: a(1)
  character(8) :: how
  integer :: info, me

  call get_command_argument(1, how)
  a = 4
  call dla_dpotrf('L', 1, a, 1, info)
  me = dla_grid_rank(dla_world())
  if (me == 0) write (0, *) 'last words'
  if (me == 0 .and. how == 'finalize') then
    call dla_finalize(info)
    stop 1
  end if
  if (me == 0) stop
  if (how == 'late') then
    call sleep(2)
    call dla_finalize()
    stop
  end if
  call dla_dpotrf('L', 1, a, 1, info)
  call check(info < 0, 'a call that a rank has missed')
end program
