# What the library links, for its own build and for the installed package of a static one.
# `find` is find_package or find_dependency; further arguments are passed to it.
macro(sparsor_find_dependencies find)
  cmake_language(CALL ${find} TBB 2021.8 CONFIG ${ARGN})
  cmake_language(CALL ${find} hwy CONFIG ${ARGN})
  cmake_language(CALL ${find} ZLIB ${ARGN})
  cmake_language(CALL ${find} LAPACK ${ARGN})
endmacro()
