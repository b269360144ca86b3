qpulab_test(assembler SOURCES directives_test.cpp expressions_test.cpp instructions_test.cpp USES qpulab_assembler)
