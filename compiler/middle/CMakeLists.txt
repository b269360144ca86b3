target_sources(qpulab_compiler PRIVATE primitives.cpp)
