sparsor_find_suitesparse()
if(NOT TARGET sparsor::suitesparse)
  message(FATAL_ERROR "sparsor::solve needs SuiteSparse (Debian: libsuitesparse-dev). "
                      "To build without it, pass -DSPARSOR_WITH_SOLVE=OFF.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sparsor_add_library(sparsor_solve solve ${sources})
target_link_libraries(sparsor_solve PUBLIC sparsor)
sparsor_link_privately(sparsor_solve sparsor::suitesparse LAPACK::LAPACK ${CMAKE_DL_LIBS})
