if(NOT TARGET dla)
  return()
endif()

# The command as it is built without any optional format.
add_executable(dla-plain ${PROJECT_SOURCE_DIR}/tools/main.c)
target_link_libraries(dla-plain PRIVATE tool_objects dla::serial)

foreach(name band basics eigen multiply pages paths permissions ranges reports signals tune)
  dla_add_test(command/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()
if(NOT DLA_SANITIZE)
  dla_add_test(command/device ${CMAKE_CURRENT_SOURCE_DIR}/device ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
    $<TARGET_NAME_IF_EXISTS:dla_cuda_stand_in>)
endif()

if(NOT (DLA_WITH_CSV AND DLA_WITH_NPZ AND DLA_WITH_MAT AND DLA_WITH_HDF5))
  return()
endif()
foreach(name plain printing)
  dla_add_test(command/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()

# Debian's NumPy, SciPy and h5py belong to Debian's Python, which need not be the first on the path.
find_program(DLA_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
set(modules archives factors text writing)
if(NOT DLA_SANITIZE) # whose allocator keeps what has been freed
  list(APPEND modules streaming)
endif()
foreach(name IN LISTS modules)
  dla_add_test(command/${name} ${DLA_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
               ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py --programs=$<TARGET_FILE_DIR:dla>)
  set_property(TEST command/${name} APPEND PROPERTY ENVIRONMENT PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
endforeach()
