# How all of the project's C is compiled.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
             -Wformat=2 -Wundef -Wvla -Wwrite-strings)
if(CMAKE_C_COMPILER_ID MATCHES Clang) # in C, an enumerator is an int
  list(APPEND warnings -Wno-enum-float-conversion)
endif()
if(DLA_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")
add_compile_definitions(_GNU_SOURCE)

# Clang exports the resolvers of src/core/vectorized.h, even those of static functions.
file(CONFIGURE OUTPUT hidden.map CONTENT "{ local: *.resolver; };\n")
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  add_link_options($<$<LINK_LANGUAGE:C>:LINKER:--version-script=${PROJECT_BINARY_DIR}/hidden.map>)
endif()

if(DLA_SANITIZE)
  # Without the second flag, a report of undefined behaviour would leave the exit status at 0.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()
