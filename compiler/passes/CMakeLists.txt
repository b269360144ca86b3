target_sources(qpulab_compiler PRIVATE
    arrange_blocks.cpp balance_alus.cpp build_constants.cpp build_ssa.cpp dependence_graph.cpp drop_repeats.cpp
    fill_delay_slots.cpp fuse_moves.cpp hoist_invariants.cpp live_registers.cpp load_queues.cpp merge_constants.cpp
    operation_order.cpp order_writes.cpp pair_alus.cpp place_flags.cpp predicate.cpp prefetch_loads.cpp
    reuse_values.cpp schedule.cpp scheduler/file_split.cpp scheduler/list_scheduler.cpp scheduler/slot.cpp
    scheduler/step_order.cpp scheduler/steps.cpp simplify_masks.cpp value_facts.cpp)
target_link_libraries(qpulab_compiler PRIVATE qpulab_assembler)
