qpulab_test(bench SOURCES bench_test.cpp kernels_baseline_test.cpp output_test.cpp sweep_test.cpp
            USES qpulab_bench qpulab_oracle)
add_dependencies(bench_tests qpulab faulty_passes)
target_compile_definitions(bench_tests PRIVATE
    QPULAB_PROGRAM="$<TARGET_FILE:qpulab>" QPULAB_FAULTY_PASSES="$<TARGET_FILE:faulty_passes>")
