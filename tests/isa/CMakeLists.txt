qpulab_test(isa
    SOURCES code_file_test.cpp disassembler_test.cpp instruction_test.cpp program_file_test.cpp restrictions_test.cpp
            statistics_test.cpp vc4c_module_test.cpp
    USES qpulab_assembler)
