# These files spend their time in LLVM, and their compile time in its headers. So they compile in batches, lightly
# optimised.
add_library(qpulab_middle OBJECT
    arguments.cpp
    block_copies.cpp
    expand_division.cpp
    expand_intrinsics.cpp
    expand_operations.cpp
    finish.cpp
    fit_unrolling.cpp
    if_convert.cpp
    inline.cpp
    lane_costs.cpp
    lane_hazards.cpp
    legal_ir.cpp
    legalise_integers.cpp
    llvm_passes.cpp
    loop_loads.cpp
    lower_addresses.cpp
    pipeline.cpp
    primitives.cpp
    private_arrays.cpp
    ranges.cpp
    scalarise.cpp
    speculation.cpp
    splitter.cpp
    spread_vectors.cpp
    target_costs.cpp
    uneven_loops.cpp
    words.cpp
    work_items.cpp
    word_loads.cpp
    pair_rows.cpp
    polynomial.cpp
    printf.cpp
    chosen_variables.cpp
    spin_loops.cpp)
target_link_libraries(qpulab_middle PRIVATE qpulab_isa qpulab_llvm fmt::fmt)
target_compile_options(qpulab_middle PRIVATE -O1)
set_target_properties(qpulab_middle PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
set_source_files_properties(llvm_passes.cpp loop_loads.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_sources(qpulab_compiler PRIVATE $<TARGET_OBJECTS:qpulab_middle>)
