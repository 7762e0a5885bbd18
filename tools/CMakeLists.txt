find_package(CLI11 CONFIG REQUIRED)

sparsor_add_program(sparsor_tool main.cpp commands.cpp)
set_target_properties(sparsor_tool PROPERTIES OUTPUT_NAME sparsor)
target_compile_definitions(sparsor_tool PRIVATE SPARSOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(sparsor_tool PRIVATE CLI11::CLI11)
# Parsing flags needs no speed, and optimising CLI11 would triple its compile time.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
