cmake_minimum_required(VERSION 3.25)
project(squares CXX)

find_package(qpulab 0.1 REQUIRED COMPONENTS emulator)

add_executable(squares squares.cpp)
target_link_libraries(squares PRIVATE qpulab::emulator)
