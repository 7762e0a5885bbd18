# What the library links, for its own build and for the installed package of a static one.
# `find` is find_package or find_dependency; further arguments are passed to it. If a dependency
# that `find` does not see to is unfit, sparsor_problem says why.
macro(sparsor_find_dependencies find)
  set(sparsor_problem "")
  if(BLA_SIZEOF_INTEGER STREQUAL "8" OR BLA_VENDOR MATCHES "ilp")
    string(CONCAT sparsor_problem "Sparsor needs a BLAS and LAPACK with 32-bit integers, but "
                  "BLA_SIZEOF_INTEGER or BLA_VENDOR asks for 64-bit ones.")
  else()
    cmake_language(CALL ${find} TBB 2021.8 CONFIG ${ARGN})
    cmake_language(CALL ${find} hwy CONFIG ${ARGN})
    cmake_language(CALL ${find} ZLIB ${ARGN})
    cmake_language(CALL ${find} LAPACK ${ARGN})
    # Debian's CMake package for libzip names programs that it does not install.
    cmake_language(CALL ${find} PkgConfig ${ARGN})
    pkg_check_modules(sparsor_libzip QUIET IMPORTED_TARGET libzip)
    if(NOT sparsor_libzip_FOUND)
      set(sparsor_problem "Sparsor needs libzip (Debian: libzip-dev), which pkg-config cannot find.")
    endif()
  endif()
endmacro()

# Finds a library's header, first in the library's own prefix. With two installations on a machine,
# CMake's two searches can otherwise settle on different ones.
macro(sparsor_find_header_beside library variable header subfolder)
  get_filename_component(library_folder "${library}" DIRECTORY)
  find_path(${variable} ${header} PATH_SUFFIXES ${subfolder}
    HINTS ${library_folder}/../include ${library_folder}/../../include ${ARGN})
endmacro()

# Defines sparsor::suitesparse if it is found. SuiteSparse 5 has no CMake package of its own.
function(sparsor_find_suitesparse)
  set(libraries)
  foreach(module spqr umfpack cholmod)
    find_library(SUITESPARSE_${module}_LIBRARY ${module})
    list(APPEND libraries ${SUITESPARSE_${module}_LIBRARY})
  endforeach()
  sparsor_find_header_beside(${SUITESPARSE_cholmod_LIBRARY}
    SUITESPARSE_INCLUDE_DIR cholmod.h suitesparse)
  if(TARGET sparsor::suitesparse OR "${libraries};${SUITESPARSE_INCLUDE_DIR}" MATCHES "NOTFOUND")
    return()
  endif()
  add_library(sparsor::suitesparse INTERFACE IMPORTED)
  target_include_directories(sparsor::suitesparse INTERFACE ${SUITESPARSE_INCLUDE_DIR})
  target_link_libraries(sparsor::suitesparse INTERFACE ${libraries})
endfunction()
