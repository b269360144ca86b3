qpulab_test(middle SOURCES legal_ir_test.cpp optimisations_test.cpp USES qpulab_compiler)
