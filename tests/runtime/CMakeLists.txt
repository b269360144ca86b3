qpulab_test(runtime
    SOURCES
        capture_test.cpp
        dispatch_test.cpp
        firmware_test.cpp
        kernels_test.cpp
        launch_file_test.cpp
        mistakes_test.cpp
        npy_test.cpp
        progress_test.cpp
        report_test.cpp
        scalars_test.cpp
        vc4c_test.cpp
    USES qpulab_board qpulab_oracle)

find_package(ZLIB REQUIRED)
qpulab_test(picture SOURCES picture_test.cpp USES qpulab_runtime ZLIB::ZLIB)

add_subdirectory(bench)
add_subdirectory(opencl)
add_subdirectory(debug)
add_subdirectory(profile)
