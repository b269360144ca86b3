qpulab_test(formats SOURCES formats_test.cpp USES qpulab_oracle)
add_dependencies(formats_tests qpulab)
target_compile_definitions(formats_tests PRIVATE QPULAB_PROGRAM="$<TARGET_FILE:qpulab>")
