find_package(Eigen3 CONFIG REQUIRED)
sparsor_find_suitesparse()
if(NOT TARGET sparsor::suitesparse)
  message(FATAL_ERROR "sparsor::solve needs SuiteSparse (Debian: libsuitesparse-dev). "
                      "To build without it, pass -DSPARSOR_WITH_SOLVE=OFF.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sparsor_add_library(sparsor_solve solve ${sources})
# Eigen's allocator follows the compiler's flags, so these copies of its templates must not merge
# with a program's own. By default it also puts 128 KiB at a time on the stack.
target_compile_definitions(sparsor_solve PRIVATE
  Eigen=SparsorEigen EIGEN_STACK_ALLOCATION_LIMIT=8192)
target_link_libraries(sparsor_solve PUBLIC sparsor)
sparsor_link_privately(sparsor_solve
  sparsor::suitesparse LAPACK::LAPACK ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:Eigen3::Eigen>)
