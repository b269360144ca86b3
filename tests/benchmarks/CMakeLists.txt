find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)

add_executable(emulator_benchmark emulator_benchmark.cpp)
target_link_libraries(emulator_benchmark PRIVATE qpulab_emulator qpulab_assembler hwy::hwy benchmark::benchmark)

if(TARGET qpulab_gui)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
    add_executable(debugger_benchmark debugger_benchmark.cpp)
    target_link_libraries(debugger_benchmark PRIVATE qpulab_gui qpulab_oracle benchmark::benchmark)
    target_compile_options(debugger_benchmark PRIVATE -O0)
endif()
