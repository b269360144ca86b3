target_sources(qpulab_compiler PRIVATE
    build_options.cpp builtin_calls.cpp clang.cpp debug_types.cpp frontend.cpp objects.cpp read_ir.cpp
    signature.cpp source_position.cpp)
