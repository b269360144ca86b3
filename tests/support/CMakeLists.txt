qpulab_test(support SOURCES error_test.cpp spelling_test.cpp USES qpulab_support)
