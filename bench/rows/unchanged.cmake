# The program that unchanged/compare runs. It is linked with ScaLAPACK alone.
add_executable(dla-bench-unchanged unchanged/arrays.c unchanged/main.c unchanged/trials.c)
target_link_libraries(dla-bench-unchanged PRIVATE dla_scalapack_peer m)
