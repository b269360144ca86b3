# These files spend their time in LLVM, and their compile time in its headers. So they compile in batches, lightly
# optimised.
add_library(qpulab_middle OBJECT
    aliasing.cpp arguments.cpp block_copies.cpp cheapen_operations.cpp chosen_variables.cpp expand_constants.cpp
    expand_division.cpp expand_intrinsics.cpp expand_operations.cpp finish.cpp fit_unrolling.cpp if_convert.cpp
    inline.cpp lane_costs.cpp lane_hazards.cpp lane_variation.cpp legal_ir.cpp legalise_integers.cpp llvm_passes.cpp
    lower_addresses.cpp overlap_loads.cpp pair_rows.cpp pipeline.cpp polynomial.cpp primitives.cpp printf.cpp
    private_arrays.cpp scalarise.cpp short_products.cpp sink_offsets.cpp speculation.cpp spin_loops.cpp splitter.cpp
    spread_vectors.cpp step_pointers.cpp target_costs.cpp tidy.cpp uneven_loops.cpp word_loads.cpp words.cpp
    work_items.cpp)
target_link_libraries(qpulab_middle PRIVATE qpulab_isa qpulab_llvm fmt::fmt)
target_compile_options(qpulab_middle PRIVATE -O1)
set_target_properties(qpulab_middle PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
set_source_files_properties(llvm_passes.cpp step_pointers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_sources(qpulab_compiler PRIVATE $<TARGET_OBJECTS:qpulab_middle>)
