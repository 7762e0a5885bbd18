# A project that can do without Sparsor. It reports what its search finds.
cmake_minimum_required(VERSION 3.25)
project(optional_consumer CXX)

find_package(sparsor ${VERSION} QUIET)
if(sparsor_FOUND)
  message("found")
else()
  message("not found: ${sparsor_NOT_FOUND_MESSAGE}")
endif()
