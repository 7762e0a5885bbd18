# The tests run each example, on a sample where it needs a file.
function(sparsor_add_example name)
  sparsor_add_program(${name} ${name}.cpp)
  if(BUILD_TESTING)
    add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  endif()
endfunction()

set(samples ${CMAKE_CURRENT_SOURCE_DIR}/samples)
sparsor_add_example(demo ${samples}/waves.mtx)
