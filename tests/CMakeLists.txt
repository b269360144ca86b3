find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
if(NOT QPULAB_EMULATOR_ONLY)
    add_subdirectory(oracle)
endif()
