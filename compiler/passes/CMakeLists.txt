target_sources(qpulab_compiler PRIVATE
    arrange_blocks.cpp balance_alus.cpp build_constants.cpp build_ssa.cpp dependence_graph.cpp drop_repeats.cpp
    file_split.cpp fill_delay_slots.cpp fuse_moves.cpp hoist_invariants.cpp list_scheduler.cpp live_registers.cpp
    load_queues.cpp merge_constants.cpp operation_order.cpp order_writes.cpp pair_alus.cpp place_flags.cpp
    predicate.cpp prefetch_loads.cpp reuse_values.cpp schedule.cpp simplify_masks.cpp slot.cpp step_order.cpp
    steps.cpp value_facts.cpp)
target_link_libraries(qpulab_compiler PRIVATE qpulab_assembler)
