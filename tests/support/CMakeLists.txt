qpulab_test(support SOURCES error_test.cpp USES qpulab_support)
