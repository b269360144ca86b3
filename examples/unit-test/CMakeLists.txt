cmake_minimum_required(VERSION 3.25)
project(kernel_tests CXX)

find_package(qpulab 0.1 REQUIRED)
find_package(GTest REQUIRED)

add_executable(saxpy_test saxpy_test.cpp)
target_link_libraries(saxpy_test PRIVATE qpulab::qpulab GTest::gtest_main)
