find_package(OpenCL REQUIRED)

qpulab_test(opencl
    SOURCES
        buffer_test.cpp
        clients_test.cpp
        event_test.cpp
        kernel_test.cpp
        platform_test.cpp
        program_test.cpp
        settings_test.cpp
    USES qpulab_oracle OpenCL::OpenCL)
add_dependencies(opencl_tests qpulab_opencl)
target_compile_definitions(opencl_tests PRIVATE
    QPULAB_ICD="${PROJECT_BINARY_DIR}/qpulab.icd"
    QPULAB_SANITIZER_RUNTIME="${QPULAB_SANITIZER_RUNTIME}"
    QPULAB_PIGLIT="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/piglit")
