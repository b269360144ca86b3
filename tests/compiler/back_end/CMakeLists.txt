qpulab_test(back_end
    SOURCES
        control_flow_test.cpp debug_info_test.cpp figures_test.cpp large_kernels_test.cpp lower_test.cpp
        lowered_passes_test.cpp machine_ir_test.cpp memory_test.cpp pass_harness.cpp regalloc_test.cpp
        schedule_test.cpp ssa_passes_test.cpp turns_test.cpp
    USES qpulab_oracle)
