# scripts/simulate builds the node with SimGrid. Here it runs on real ranks.
if(TARGET dla_mpi)
  add_executable(test-node node.c ${dla_mpi_objects})
  target_link_libraries(test-node PRIVATE test_settings MPI::MPI_C)
  dla_add_test(simulation/node ${launch} 4 $<TARGET_FILE:test-node> lu 300 block=16 row=ring col=tree ahead=0)
endif()
