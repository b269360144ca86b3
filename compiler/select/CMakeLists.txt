# As in the middle end, LLVM's headers take most of the time to compile these, so they compile in batches.
add_library(qpulab_select OBJECT
    addresses.cpp adjacent_stores.cpp arithmetic.cpp block_order.cpp cached_loads.cpp divergence.cpp lane_runs.cpp
    memory_access.cpp memory_layout.cpp memory_operations.cpp select.cpp shape_rules.cpp source_map.cpp
    struct_fields.cpp tile_loop.cpp values.cpp variables.cpp)
target_link_libraries(qpulab_select PRIVATE qpulab_isa qpulab_llvm fmt::fmt)
set_target_properties(qpulab_select PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)

target_sources(qpulab_compiler PRIVATE $<TARGET_OBJECTS:qpulab_select>)
