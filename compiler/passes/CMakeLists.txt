target_sources(qpulab_compiler PRIVATE
    build_ssa.cpp dependence_graph.cpp fill_delay_slots.cpp fuse_moves.cpp hoist_invariants.cpp live_registers.cpp
    merge_constants.cpp operation_order.cpp pair_alus.cpp place_flags.cpp predicate.cpp reuse_values.cpp
    schedule.cpp)
