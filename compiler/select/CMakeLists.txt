# As in the middle end, LLVM's headers take most of the time to compile these, so they compile in batches.
add_library(qpulab_select OBJECT
    access_groups.cpp addresses.cpp arithmetic.cpp atomic_operations.cpp block_order.cpp body.cpp cached_loads.cpp
    deferred_atomics.cpp divergence.cpp kernel_facts.cpp lane_patterns.cpp lane_runs.cpp lane_transposes.cpp
    local_costs.cpp memory_access.cpp memory_layout.cpp memory_operations.cpp memory_plan.cpp select.cpp
    shape_rules.cpp source_map.cpp store_queue.cpp struct_fields.cpp tile_loop.cpp uniform_loads.cpp values.cpp
    variables.cpp vpm_memory.cpp vpm_rows.cpp)
target_link_libraries(qpulab_select PRIVATE qpulab_isa qpulab_llvm fmt::fmt)
set_target_properties(qpulab_select PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)

target_sources(qpulab_compiler PRIVATE $<TARGET_OBJECTS:qpulab_select>)
