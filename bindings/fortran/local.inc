! The body of dla_matrix_local, for any element type.
type(dla_matrix), intent(in) :: a
integer(c_int), intent(out), optional :: info
integer(c_int64_t) :: address
integer(c_int) :: rows, cols, ld

nullify (local)
call dla_typed_local(a, element, address, rows, cols, ld, info)
if (address /= 0) then
  call c_f_pointer(transfer(address, c_null_ptr), local, [ld, cols])
  local => local(:rows, :)
end if
