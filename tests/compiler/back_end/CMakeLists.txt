qpulab_test(back_end
    SOURCES
        pass_harness.cpp machine_ir_test.cpp ssa_passes_test.cpp lowered_passes_test.cpp regalloc_test.cpp lower_test.cpp
        schedule_test.cpp figures_test.cpp
        control_flow_test.cpp memory_test.cpp debug_info_test.cpp turns_test.cpp large_kernels_test.cpp
    USES qpulab_oracle)
