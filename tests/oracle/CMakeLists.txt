find_package(OpenCL REQUIRED)

add_executable(pocl_runner pocl_runner.cpp)
set_target_properties(pocl_runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(pocl_runner PRIVATE qpulab_support OpenCL::OpenCL)

qpulab_library(oracle SOURCES oracle.cpp process.cpp USES qpulab_runtime GTest::gtest)
add_dependencies(qpulab_oracle pocl_runner)
target_compile_options(qpulab_oracle PRIVATE -O0)
target_compile_definitions(qpulab_oracle PRIVATE
    QPULAB_KERNELS="${PROJECT_SOURCE_DIR}/kernels"
    QPULAB_POCL_CACHE="${PROJECT_BINARY_DIR}/tests/pocl-cache"
    QPULAB_POCL_RUNNER="$<TARGET_FILE:pocl_runner>")
