target_sources(qpulab_compiler PRIVATE
    builder.cpp clean_up.cpp control_flow.cpp fold.cpp function.cpp liveness.cpp machine.cpp opcodes.cpp parse.cpp
    parse_header.cpp print.cpp ssa.cpp tokens.cpp verify.cpp)
