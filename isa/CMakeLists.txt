qpulab_library(isa
    SOURCES instruction.cpp operations.cpp
    USES qpulab_support)
