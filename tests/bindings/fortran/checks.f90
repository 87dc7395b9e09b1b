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

! A call has been refused on every rank, and each has the cause.
subroutine check_refused(info, words)
  use dla
  implicit none
  integer, intent(in) :: info
  character(*), intent(in) :: words

  call check(info == DLA_ERR_ARGUMENT, 'a refusal that says ' // words)
  call check_message(words)
end subroutine
