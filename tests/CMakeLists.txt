find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(emulator)
if(NOT QPULAB_EMULATOR_ONLY)
    add_subdirectory(oracle)
endif()
