# A libFuzzer target for each parser. Clang compiles the readers with its sanitizers, and links them with the
# rest of the serial library as it is already built.
find_program(DLA_FUZZ_COMPILER clang)
if(DLA_SANITIZE OR NOT DLA_FUZZ_COMPILER)
  message(STATUS "dla: no fuzzing, which needs Clang and a build without DLA_SANITIZE")
  return()
endif()

set(flags -std=c11 -D_GNU_SOURCE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
          -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
list(TRANSFORM DLA_ZLIB_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE zlib_flags)
list(TRANSFORM dla_link_libraries REPLACE "^([a-z]+)$" "-l\\1" OUTPUT_VARIABLE libraries)
list(APPEND libraries -Wl,-rpath,${vendor_folder})

function(compile_for_fuzzing source list)
  cmake_path(GET source STEM name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${list}_${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
    COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${DLA_FUZZ_COMPILER} ${flags} ${zlib_flags} -MD -MF ${object}.d
            -c ${source} -o ${object})
  set(${list} ${${list}} ${object} PARENT_SCOPE)
endfunction()

foreach(name encoding factor_read lines market_parse market_read npy npy_parse numbers stored_array)
  compile_for_fuzzing(${PROJECT_SOURCE_DIR}/src/io/${name}.c readers)
endforeach()
compile_for_fuzzing(${CMAKE_CURRENT_SOURCE_DIR}/input.c readers)

# The linker takes from an archive only what the instrumented objects leave undefined.
add_library(fuzz_rest STATIC ${dla_serial_objects})

# This puts the targets' sources among the compile commands, for the linters.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL input.c factors.c market.c npy.c)
target_link_libraries(fuzz_sources PRIVATE test_settings)

set(seeds_market ${CMAKE_CURRENT_SOURCE_DIR}/seeds/market)
set(seeds_npy ${CMAKE_CURRENT_SOURCE_DIR}/seeds/npy)
set(seeds_factors ${CMAKE_CURRENT_BINARY_DIR}/seeds/factors)
foreach(sample version1 version2-lq version2-packed)
  configure_file(../formats/${sample}.factors seeds/factors/${sample}.factors COPYONLY)
endforeach()
foreach(parser factors market npy)
  compile_for_fuzzing(${CMAKE_CURRENT_SOURCE_DIR}/${parser}.c ${parser}_objects)
  set(program ${PROJECT_BINARY_DIR}/bin/fuzz-${parser})
  add_custom_command(OUTPUT ${program} DEPENDS ${${parser}_objects} ${readers} fuzz_rest VERBATIM
    COMMAND ${DLA_FUZZ_COMPILER} ${flags} ${${parser}_objects} ${readers} $<TARGET_FILE:fuzz_rest>
            ${libraries} -o ${program})
  list(APPEND programs ${program})
  dla_add_test(fuzz/${parser} ${CMAKE_CURRENT_SOURCE_DIR}/run ${program} ${seeds_${parser}} -seed=1 -runs=30000)
endforeach()
add_custom_target(fuzzers DEPENDS ${programs})
add_test(NAME fuzz/build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fuzzers)
set_tests_properties(fuzz/build PROPERTIES FIXTURES_SETUP fuzzers RUN_SERIAL ON)
set_tests_properties(fuzz/factors fuzz/market fuzz/npy PROPERTIES FIXTURES_REQUIRED fuzzers)
