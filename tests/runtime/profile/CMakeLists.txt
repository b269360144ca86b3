qpulab_test(profile SOURCES floor_test.cpp profile_test.cpp ranges_test.cpp timeline_test.cpp
            USES qpulab_profile qpulab_oracle)
add_dependencies(profile_tests qpulab)
target_compile_definitions(profile_tests PRIVATE QPULAB_PROGRAM="$<TARGET_FILE:qpulab>")
