cmake_minimum_required(VERSION 3.25)
project(qpulab VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Simulator and OpenCL C compiler for the VideoCore IV GPU")

option(QPULAB_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(QPULAB_BUILD_GUI "Build the debugger, which needs Qt" ON)
option(QPULAB_EMULATOR_ONLY "Build only what needs no LLVM: the instruction set and the emulator" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Targets)

add_subdirectory(support)
add_subdirectory(isa)
add_subdirectory(emulator)
add_subdirectory(compiler/assembler)
add_subdirectory(runtime)
if(NOT QPULAB_EMULATOR_ONLY)
    add_subdirectory(compiler)
    add_subdirectory(cli)
    if(QPULAB_BUILD_GUI)
        add_subdirectory(gui)
    endif()
    add_subdirectory(examples/pass-plugin)
endif()

if(QPULAB_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
