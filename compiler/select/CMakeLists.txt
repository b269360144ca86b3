target_sources(qpulab_compiler PRIVATE
    addresses.cpp adjacent_stores.cpp arithmetic.cpp block_order.cpp cached_loads.cpp divergence.cpp lane_runs.cpp
    memory_access.cpp memory_layout.cpp memory_operations.cpp select.cpp shape_rules.cpp source_map.cpp
    struct_fields.cpp tile_loop.cpp values.cpp variables.cpp)
