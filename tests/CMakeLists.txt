find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework)
find_package(Eigen3 CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# Each NAME_test.cpp holds the suite NAME_suite.
set(SPARSOR_TEST_SUITES "*" CACHE STRING "The suites to build, as a wildcard pattern")
file(GLOB test_sources CONFIGURE_DEPENDS */${SPARSOR_TEST_SUITES}_test.cpp)
if(NOT SPARSOR_WITH_SOLVE)
  list(FILTER test_sources EXCLUDE REGEX "/solve[a-z_]*\\.cpp$")
endif()
# Between them, these split every parallel loop of the library. ThreadSanitizer runs no others.
set(threaded_sources "/(blocked_folds|checkpoint|concurrency|edits|fuse|large_inputs|order|scattered|sorting|reductions|scans|solve|sparse_[a-z]+|matrix_market|matmul|einsum|dense_solve|decompositions|linalg_host)_test\\.cpp$")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  list(FILTER test_sources INCLUDE REGEX "${threaded_sources}")
endif()
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(test_support OBJECT ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_compile_features(test_support PUBLIC cxx_std_20)
target_link_libraries(test_support PUBLIC Boost::unit_test_framework Eigen3::Eigen TBB::tbb ZLIB::ZLIB)
sparsor_set_warnings(test_support)

# These suites also run on a device, with the same references and bounds.
set(suites_by_device device device_calls unary_accuracy unary_layout binary binary_accuracy reductions scans
  matmul structure gradient_table fused_graphs sparse_algebra sparse_contractions)
string(JOIN "|" by_device missing_device ${suites_by_device})
set(sources_by_device ${test_sources})
list(FILTER sources_by_device INCLUDE REGEX "/(${by_device})_test\\.cpp$")
set(other_sources ${test_sources})
list(FILTER other_sources EXCLUDE REGEX "/(${by_device})_test\\.cpp$")
add_library(suites_by_device OBJECT ${sources_by_device} support/main.cpp)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(suites_by_device PRIVATE test_support)

# Some suites look inside, at what a shared library hides, so they link the libraries' own objects.
# The programs in the other folders here link the libraries.
add_executable(sparsor_tests ${other_sources})
target_link_libraries(sparsor_tests PRIVATE
  suites_by_device test_support sparsor_objects $<TARGET_NAME_IF_EXISTS:sparsor_solve_objects>)
if(SPARSOR_WITH_SOLVE) # a suite replaces SuiteSparse's allocator
  find_library(SUITESPARSE_config_LIBRARY suitesparseconfig REQUIRED)
  target_include_directories(sparsor_tests SYSTEM PRIVATE ${SUITESPARSE_INCLUDE_DIR})
  target_link_libraries(sparsor_tests PRIVATE ${SUITESPARSE_config_LIBRARY})
endif()
foreach(target suites_by_device sparsor_tests)
  sparsor_set_warnings(${target})
  sparsor_precompile(${target} support/support.hpp)
  # The time goes into the library and libm, so optimising the tests would only slow the build.
  target_compile_options(${target} PRIVATE -O0)
endforeach()
set_source_files_properties(io/released_files_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SPARSOR_RELEASED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/released")

# These suites run on every instruction set; those that the machine lacks report as skipped.
set(kernel_suites unary_accuracy unary_layout unary_cases float16 binary binary_accuracy reductions matmul
  sparse_contractions large_inputs sorting)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(instruction_sets baseline neon)
else()
  set(instruction_sets baseline avx2 avx512)
endif()

# The vector sets share their source, so AddressSanitizer takes only the best that the machine has.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set(instruction_sets baseline best)
endif()

foreach(source ${test_sources})
  get_filename_component(suite ${source} NAME_WE)
  string(REGEX REPLACE "_test$" "" suite ${suite})
  if(suite MATCHES "^device")
    continue()
  endif()
  set(command sparsor_tests --run_test=${suite}_suite --color_output=no)
  if(suite IN_LIST kernel_suites)
    foreach(set ${instruction_sets})
      add_test(NAME ${suite}.${set} COMMAND ${command})
      if(NOT set STREQUAL "best")
        set_tests_properties(${suite}.${set} PROPERTIES
          ENVIRONMENT SPARSOR_SIMD=${set} SKIP_RETURN_CODE 77)
      endif()
    endforeach()
    set(suite ${suite}.baseline)
  else()
    add_test(NAME ${suite} COMMAND ${command})
    set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
  if(source MATCHES "${threaded_sources}")
    set_tests_properties(${suite} PROPERTIES LABELS threaded)
  endif()
endforeach()

if(TARGET sparsor_tool)
  add_test(NAME tool COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tool_test.sh $<TARGET_FILE:sparsor_tool>)
endif()

set(SPARSOR_THRUST_HEADERS "" CACHE PATH "CCCL 3.2's headers, to test the CUDA kernels without a GPU")
if(SPARSOR_WITH_CUDA OR SPARSOR_THRUST_HEADERS)
  add_subdirectory(device)
endif()
if(TARGET sparsor_mpi AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  add_subdirectory(mpi)
endif()
add_subdirectory(programs)
add_subdirectory(released)

if(SPARSOR_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
