target_sources(qpulab_compiler PRIVATE
    allocate.cpp checker.cpp coalesce.cpp intervals.cpp next_uses.cpp parallel_copy.cpp preferences.cpp
    scratch_registers.cpp spill.cpp)
