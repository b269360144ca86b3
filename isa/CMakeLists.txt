qpulab_library(isa
    SOURCES code_file.cpp instruction.cpp operations.cpp restrictions.cpp static_check.cpp statistics.cpp
    USES qpulab_support)
