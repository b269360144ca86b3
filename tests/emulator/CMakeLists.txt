find_package(hwy REQUIRED)

qpulab_test(emulator
    SOURCES alu_test.cpp chains_test.cpp determinism_test.cpp host_test.cpp observer_test.cpp qpu_test.cpp
            random_code.cpp rig.cpp simd_test.cpp synchronisation_test.cpp texture_test.cpp timing_test.cpp
            tmu_test.cpp vpm_test.cpp
    USES qpulab_emulator qpulab_assembler hwy::hwy)
