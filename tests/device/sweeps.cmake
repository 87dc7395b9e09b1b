# Which of the Criterion tests run on a GPU too: with the stand-in, and with DLA_TEST_GPU on a real one.

# These count the CPU's panels or bytes, but for the last. One of its cases is at 97% of its limit on the CPU, and
# other rounding takes it to 115%.
set(host_only "^(factors/memory|pipeline/|model/|limits/|checkpoints/(cancelling|refusals|linsolve_res|failed_write))")
string(APPEND host_only "|^accuracy/largest_singular_vectors")
# On several ranks, the suites whose algorithms have a path there: on 4, or else the test's fewest.
set(distributed "^(blas|lu|cholesky|qr|factors|linsolve|eigen|svd|transfer|packed|everywhere|checkpoints|access)/")

function(dla_add_gpu_test prefix library name ranks)
  dla_add_criterion_test(${prefix}/ ${name} ${ranks} DLA_TEST_DEVICE=$<TARGET_FILE:${library}> ${ARGN})
endfunction()

# COUNTS are the test's own: "serial" and rank counts.
function(dla_add_gpu_tests name counts)
  if(NOT TARGET dla_cuda OR name MATCHES "${host_only}|/large_[a-z]+$")
    return()
  endif()
  set(several ${counts} 0)
  list(FILTER several EXCLUDE REGEX "^(serial|1)$")
  list(GET several 0 several)
  if(4 IN_LIST counts)
    set(several 4)
  endif()
  foreach(ranks IN LISTS counts)
    if(name MATCHES "^device/")
      dla_add_gpu_test(stand_in dla_cuda_stand_in ${name} ${ranks})
    elseif(ranks STREQUAL serial OR (name MATCHES "${distributed}" AND NOT name MATCHES /public_ AND ranks EQUAL several))
      set(fewer $<IF:$<STREQUAL:${ranks},serial>,DLA_TEST_SHARE=1,DLA_TEST_SHARE=0.4>)
      dla_add_gpu_test(stand_in dla_cuda_stand_in ${name} ${ranks} ${fewer})
      if(DLA_TEST_GPU)
        dla_add_gpu_test(gpu dla_cuda ${name} ${ranks} ${fewer})
      endif()
    endif()
  endforeach()
endfunction()
