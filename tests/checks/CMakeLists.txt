qpulab_test(checks SOURCES checks_test.cpp USES qpulab_oracle)
