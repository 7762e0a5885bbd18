# The code on these pages is compiled and run as tests.
find_package(Eigen3 CONFIG REQUIRED)

set(pages ../README.md ops.md sparse.md einsum.md derivatives.md fusion.md interop.md files.md
  devices.md)
if(SPARSOR_WITH_SOLVE)
  list(APPEND pages tutorial.md solvers.md linalg.md)
endif()
if(TARGET sparsor_mpi)
  list(APPEND pages mpi.md)
endif()

foreach(page ${pages})
  get_filename_component(name ${page} NAME_WE)
  set(extractor ${PROJECT_SOURCE_DIR}/cmake/extract_code.cmake)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${page} ${extractor}
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/${page} -DOUT=${name}.cpp
            -P ${extractor})
  sparsor_add_program(page_${name} ${name}.cpp)
  target_compile_options(page_${name} PRIVATE -O0 -UNDEBUG)
  target_link_libraries(page_${name} PRIVATE Eigen3::Eigen $<TARGET_NAME_IF_EXISTS:sparsor_solve>)
  if(name STREQUAL "mpi")
    target_link_libraries(page_mpi PRIVATE sparsor::mpi)
    sparsor_add_mpi_test(page.mpi 3 page_mpi)
  else()
    add_test(NAME page.${name} COMMAND page_${name})
  endif()
endforeach()
