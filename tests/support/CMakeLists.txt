qpulab_test(support SOURCES error_test.cpp files_test.cpp outline_test.cpp spelling_test.cpp USES qpulab_support)
