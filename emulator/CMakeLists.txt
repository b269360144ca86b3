find_package(hwy REQUIRED)
find_package(tomlplusplus REQUIRED)

qpulab_library(emulator
    SOURCES
        alu.cpp board.cpp chains.cpp code_store.cpp control_steps.cpp datapath.cpp diagnostic_log.cpp dma.cpp engine.cpp
        fetch.cpp inspection.cpp issue.cpp link.cpp lowering.cpp machine.cpp memory.cpp memory_system.cpp operation.cpp
        registers.cpp report.cpp results.cpp sfu.cpp slice.cpp steps.cpp synchronisation.cpp system_bus.cpp texture.cpp
        texture_layout.cpp tmu.cpp transfer.cpp uniforms.cpp units.cpp v3d_registers.cpp vpm.cpp
        checks/checks.cpp checks/races.cpp checks/shadow_alu.cpp checks/shadow_qpu.cpp checks/tile_lifetimes.cpp
        checks/uninitialised.cpp
    USES qpulab_isa)
target_link_libraries(qpulab_emulator PRIVATE hwy::hwy tomlplusplus::tomlplusplus)
# SSSE3 would add a fifth to the build of the SIMD steps, for processors from before 2008. The steps must know a
# vector's length when they are compiled, so Arm uses NEON and never SVE.
target_compile_definitions(qpulab_emulator PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# The engine's files call each other for every instruction that uses a unit. They must be built as one unit, for some of
# those functions are inline.
set_target_properties(qpulab_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(
    control_steps.cpp dma.cpp engine.cpp fetch.cpp issue.cpp machine.cpp memory.cpp memory_system.cpp registers.cpp
    report.cpp slice.cpp synchronisation.cpp system_bus.cpp tmu.cpp transfer.cpp uniforms.cpp units.cpp vpm.cpp
    PROPERTIES UNITY_GROUP engine)
