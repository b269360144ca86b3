find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

add_library(qpulab_opencl MODULE
    api/buffer_calls.cpp
    api/build_calls.cpp
    api/context_calls.cpp
    api/device_calls.cpp
    api/event_calls.cpp
    api/exports.cpp
    api/kernel_calls.cpp
    api/launch_calls.cpp
    api/platform_calls.cpp
    api/program_calls.cpp
    api/queue_calls.cpp
    api/refused_calls.cpp
    api/transfer_calls.cpp
    binary.cpp
    buffer.cpp
    build_options.cpp
    device.cpp
    executable.cpp
    heap.cpp
    launch.cpp
    launch_capture.cpp
    launch_folder.cpp
    program.cpp
    rectangle.cpp
    scheduler.cpp
    settings.cpp)
# The files are small, and parsing their headers costs more than they do.
set_target_properties(qpulab_opencl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
target_include_directories(qpulab_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(qpulab_opencl PRIVATE QPULAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(qpulab_opencl PRIVATE qpulab_runtime Threads::Threads ZLIB::ZLIB)
qpulab_export_only(qpulab_opencl exports.map)
# It is never unloaded, since the device's thread may still be running its code.
target_link_options(qpulab_opencl PRIVATE LINKER:-z,nodelete)
set_target_properties(qpulab_opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/qpulab)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/qpulab.icd CONTENT "$<TARGET_FILE:qpulab_opencl>\n")
