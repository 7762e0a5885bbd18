# What the library links, for its own build and for the installed package of a static one.
# `find` is find_package or find_dependency; further arguments are passed to it.
macro(sparsor_find_dependencies find)
  cmake_language(CALL ${find} TBB 2021.8 CONFIG ${ARGN})
  cmake_language(CALL ${find} hwy CONFIG ${ARGN})
  cmake_language(CALL ${find} ZLIB ${ARGN})
  cmake_language(CALL ${find} LAPACK ${ARGN})
  # Debian's CMake package for libzip names programs that it does not install.
  cmake_language(CALL ${find} PkgConfig ${ARGN})
  pkg_check_modules(sparsor_libzip QUIET REQUIRED IMPORTED_TARGET libzip)
endmacro()

# Defines sparsor::suitesparse if it is found. SuiteSparse 5 has no CMake package of its own.
function(sparsor_find_suitesparse)
  find_path(SUITESPARSE_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
  set(needed ${SUITESPARSE_INCLUDE_DIR})
  foreach(module spqr umfpack cholmod)
    find_library(SUITESPARSE_${module}_LIBRARY ${module})
    list(APPEND needed ${SUITESPARSE_${module}_LIBRARY})
  endforeach()
  if(TARGET sparsor::suitesparse OR needed MATCHES "NOTFOUND")
    return()
  endif()
  list(POP_FRONT needed include_dir)
  add_library(sparsor::suitesparse INTERFACE IMPORTED)
  target_include_directories(sparsor::suitesparse INTERFACE ${include_dir})
  target_link_libraries(sparsor::suitesparse INTERFACE ${needed})
endfunction()
