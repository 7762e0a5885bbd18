# A folder for each release holds a program that makes all its calls and files that it saved.
# SHA256SUMS pins both, so that a failure is mended in the library.
add_test(NAME released.unchanged COMMAND sha256sum --check --quiet SHA256SUMS
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

if(SPARSOR_WITH_SOLVE)
  add_executable(released_program 0.1.0/program.cpp)
  target_compile_options(released_program PRIVATE -O0 -Wno-deprecated-declarations)
  target_link_libraries(released_program PRIVATE sparsor::solve Eigen3::Eigen)
  add_test(NAME released.program COMMAND released_program)
endif()
