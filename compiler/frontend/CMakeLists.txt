target_sources(qpulab_compiler PRIVATE
    build_options.cpp builtin_calls.cpp clang.cpp debug_types.cpp frontend.cpp included_files.cpp module_limits.cpp
    objects.cpp read_ir.cpp signature.cpp source_limits.cpp source_position.cpp)
