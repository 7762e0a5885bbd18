# The frozen program's project, as a user of release 0.1.0 would write it.
cmake_minimum_required(VERSION 3.25)
project(released CXX)

find_package(sparsor 0.1 REQUIRED COMPONENTS solve)
find_package(Eigen3 CONFIG REQUIRED)
add_executable(released program.cpp)
target_link_libraries(released PRIVATE sparsor::sparsor sparsor::solve Eigen3::Eigen)
