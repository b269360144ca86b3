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
target_sources(qpulab_compiler PRIVATE
    compiler.cpp deep_stack.cpp kernel_interface.cpp machine_passes.cpp pass_manager.cpp trace.cpp)

# qpulab::plugin is all that a plugin builds against: the public headers, and nothing else of the tree.
foreach(header compiler/plugin.h compiler/mir/definitions.h compiler/mir/function.h compiler/mir/instruction.h
        compiler/mir/opcodes.h compiler/mir/operand.h compiler/mir/pass.h isa/data_type.h isa/debug_info.h
        isa/instruction.h isa/launch_contract.h isa/program.h isa/registers.h)
    configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/include/${header} COPYONLY)
endforeach()
add_library(qpulab_plugin INTERFACE)
add_library(qpulab::plugin ALIAS qpulab_plugin)
set_target_properties(qpulab_plugin PROPERTIES EXPORT_NAME plugin)
target_compile_features(qpulab_plugin INTERFACE cxx_std_20)
target_include_directories(qpulab_plugin INTERFACE
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include/qpulab/plugin>)
