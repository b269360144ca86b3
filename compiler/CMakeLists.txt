include(Llvm)

# LLVM and Clang are linked in and hidden: a visible copy would capture the calls of another OpenCL
# implementation in the same process. Each folder adds its own sources.
add_library(qpulab_compiler SHARED)
target_include_directories(qpulab_compiler PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(qpulab_compiler PUBLIC qpulab_isa PRIVATE qpulab_llvm qpulab_llvm_archives fmt::fmt)
target_link_options(qpulab_compiler PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections LINKER:--no-undefined)
set_property(TARGET qpulab_compiler APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_subdirectory(builtins)
add_subdirectory(frontend)
add_subdirectory(middle)
add_subdirectory(select)
add_subdirectory(mir)
add_subdirectory(passes)
add_subdirectory(regalloc)
add_subdirectory(emit)
target_sources(qpulab_compiler PRIVATE back_end.cpp compiler.cpp pass_selection.cpp)
