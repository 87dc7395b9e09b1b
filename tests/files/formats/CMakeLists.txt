# The samples were written from the description in docs/files.md. Every later version must still read them.
set_property(SOURCE ../io/factors.c TARGET_DIRECTORY test_objects APPEND PROPERTY
  COMPILE_DEFINITIONS SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")

if(TARGET dla)
  dla_add_test(formats/convert ${CMAKE_CURRENT_SOURCE_DIR}/convert ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  # Debian's NumPy belongs to Debian's Python, which need not be the first on the path.
  find_program(DLA_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
  dla_add_test(formats/numpy ${DLA_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/against_numpy.py
               $<TARGET_FILE:dla-serial> ${launch} 4 $<TARGET_FILE:dla>)
endif()
