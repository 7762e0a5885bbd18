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
