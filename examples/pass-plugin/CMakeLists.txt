cmake_minimum_required(VERSION 3.25)
project(pass_plugin CXX)

if(PROJECT_IS_TOP_LEVEL)
    find_package(qpulab 0.1 REQUIRED COMPONENTS plugin)
endif()

add_library(mask_by_multiplying MODULE mask_by_multiplying.cpp)
target_link_libraries(mask_by_multiplying PRIVATE qpulab::plugin)
set_target_properties(mask_by_multiplying PROPERTIES PREFIX "")
