qpulab_library(assembler
    SOURCES assembler.cpp builder.cpp constants.cpp directives.cpp encoder.cpp expression.cpp helpers.cpp lexer.cpp
            names.cpp operators.cpp output.cpp pass.cpp source.cpp statement.cpp value.cpp
    USES qpulab_isa)
