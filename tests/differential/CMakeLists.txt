qpulab_test(differential SOURCES differential_test.cpp expressions.cpp generator.cpp USES qpulab_oracle)
