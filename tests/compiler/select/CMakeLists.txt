qpulab_test(select
    SOURCES atomics_test.cpp batch_stores_test.cpp combine_dma_test.cpp local_in_vpm_test.cpp
        pair_rows_test.cpp transpose_lanes_test.cpp uniform_loads_test.cpp
    USES qpulab_oracle)
