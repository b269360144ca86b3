target_sources(qpulab_compiler PRIVATE
    bundle.cpp debug_info.cpp emit.cpp hazards.cpp layout.cpp lower.cpp occupancy.cpp operation_list.cpp
    spill_code.cpp turns.cpp)
