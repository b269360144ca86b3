find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

# What runs code that is compiled already, and so needs no LLVM.
qpulab_library(simulation
    SOURCES
        capture/capture_file.cpp
        capture/gpu.cpp
        capture/recorder.cpp
        capture/replay.cpp
        data/buffer.cpp
        data/netpbm.cpp
        data/npy.cpp
        data/npy_types.cpp
        data/picture.cpp
        data/pixels.cpp
        data/png.cpp
        data/printf_format.cpp
        data/scalars.cpp
        debug_state.cpp
        dispatch/dispatch.cpp
        dispatch/plan.cpp
        file_kinds.cpp
        flags.cpp
        lane_sampler.cpp
        launch/arguments.cpp
        launch/contents.cpp
        launch/launch_file.cpp
        launch/parse_toml.cpp
        launch/pictures.cpp
        launch/setting.cpp
        launch/toml_text.cpp
        launch_checks.cpp
        printf.cpp
        progress.cpp
        read_code.cpp
        report/json.cpp
        report/quantities.cpp
        report/report.cpp
        report/table.cpp
        report/text.cpp
        simulation.cpp
        vc4c/dispatch.cpp
        vc4c/signature.cpp
        words.cpp
    USES qpulab_emulator)
target_link_libraries(qpulab_simulation PRIVATE tomlplusplus::tomlplusplus PNG::PNG ZLIB::ZLIB nlohmann_json::nlohmann_json)
if(QPULAB_EMULATOR_ONLY)
    return()
endif()

qpulab_library(runtime
    SOURCES bisect.cpp launch/draft.cpp launch/working_draft.cpp load_program.cpp pass_json.cpp run.cpp
    USES qpulab_assembler qpulab_compiler qpulab_simulation)

add_subdirectory(bench)
add_subdirectory(board)
add_subdirectory(debug)
add_subdirectory(opencl)
add_subdirectory(profile)
