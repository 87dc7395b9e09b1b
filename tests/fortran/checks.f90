! What the Fortran tests share. A failure on any rank ends the job.
subroutine check(holds, what)
  use dla
  implicit none
  logical, intent(in) :: holds
  character(*), intent(in) :: what
  character(300) :: message

  if (holds) return
  call dla_error_message(message)
  print '(a, i0, 4a)', 'ERROR on rank ', dla_grid_rank(dla_world()), ': ', what, '; last message: ', trim(message)
  error stop 1
end subroutine

subroutine check_message(words)
  use dla
  implicit none
  character(*), intent(in) :: words
  character(300) :: message

  call dla_error_message(message)
  call check(index(message, words) > 0, 'the message names ' // words)
end subroutine
