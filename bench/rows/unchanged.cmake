# The program that unchanged/compare runs. It is linked with ScaLAPACK alone.
file(GLOB unchanged CONFIGURE_DEPENDS unchanged/*.c)
add_executable(dla-bench-unchanged ${unchanged})
target_link_libraries(dla-bench-unchanged PRIVATE dla_scalapack_peer m)
