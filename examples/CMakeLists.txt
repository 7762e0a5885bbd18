# The tests run each example, on a sample where it needs a file.
function(sparsor_add_example name)
  sparsor_add_program(${name} ${name}.cpp)
  if(BUILD_TESTING)
    add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  endif()
endfunction()

set(samples ${CMAKE_CURRENT_SOURCE_DIR}/samples)
sparsor_add_example(demo ${samples}/waves.mtx)
sparsor_add_example(pagerank ${samples}/links.mtx)
sparsor_add_example(cp_decomposition ${samples}/blocks.tns 2)
sparsor_add_example(tensor_completion)
sparsor_add_example(phase_retrieval)
if(BUILD_TESTING)
  set_tests_properties(example.pagerank PROPERTIES PASS_REGULAR_EXPRESSION "^page 3: 0.3")
  set_tests_properties(example.cp_decomposition PROPERTIES
    PASS_REGULAR_EXPRESSION "sweep 20: fit (1|0.9999)")
endif()
