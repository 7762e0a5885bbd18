# Needs Clang and the sanitizers. scripts/fuzz builds and runs these.
file(GLOB_RECURSE parsers ${PROJECT_SOURCE_DIR}/lib/io/*.cpp)
list(APPEND parsers ${PROJECT_SOURCE_DIR}/lib/einsum/subscripts.cpp)
set_source_files_properties(${parsers} TARGET_DIRECTORY sparsor
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

sparsor_add_program(sparsor_fuzz targets.cpp ../support/numpy_bytes.cpp)
target_link_libraries(sparsor_fuzz PRIVATE ZLIB::ZLIB)
target_compile_options(sparsor_fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(sparsor_fuzz PRIVATE -fsanitize=fuzzer)
