find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)

add_executable(emulator_benchmark emulator_benchmark.cpp)
target_link_libraries(emulator_benchmark PRIVATE qpulab_emulator qpulab_assembler hwy::hwy benchmark::benchmark)
