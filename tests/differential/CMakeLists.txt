qpulab_test(differential
    SOURCES atomic_motifs.cpp differential_test.cpp draft.cpp expressions.cpp general_kernel.cpp generator.cpp
            global_motifs.cpp local_motifs.cpp value_motifs.cpp
    USES qpulab_oracle)
