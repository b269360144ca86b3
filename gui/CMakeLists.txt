find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

qt_wrap_cpp(meta_objects model/debugger.h model/project.h model/selection.h)
qpulab_library(gui
    SOURCES
        model/debugger.cpp model/project.cpp model/selection.cpp model/source_file.cpp model/text.cpp
        widgets/canvas.cpp widgets/highlighter.cpp widgets/icons.cpp widgets/legend.cpp widgets/painting.cpp
        widgets/panel.cpp widgets/picture.cpp widgets/row_view.cpp widgets/table.cpp widgets/theme.cpp
        panels/assembly_panel.cpp panels/baseline_panel.cpp panels/buffers_panel.cpp panels/code_menu.cpp
        panels/data_table.cpp panels/diff_panel.cpp panels/life_view.cpp panels/listing_view.cpp panels/lives_panel.cpp
        panels/output_panel.cpp panels/passes_panel.cpp panels/pressure_chart.cpp panels/problems_panel.cpp
        panels/qpus_panel.cpp panels/registers_panel.cpp panels/source_editor.cpp panels/source_panel.cpp
        panels/stops_panel.cpp panels/timeline_panel.cpp panels/timeline_view.cpp panels/units_panel.cpp
        panels/variables_panel.cpp panels/vpm_panel.cpp panels/waits_panel.cpp panels/worth_panel.cpp
        build_controls.cpp command_line.cpp launch_dialog.cpp main_window.cpp run_controls.cpp status_line.cpp
        welcome_page.cpp workspaces.cpp
        ${meta_objects}
    USES qpulab_debug Qt6::Widgets)
# Parsing Qt costs more than most of these files do, and the time of a window goes in Qt and the engine.
set_target_properties(qpulab_gui PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
target_compile_options(qpulab_gui PRIVATE -O1)
set_source_files_properties(${meta_objects} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/bench/* ${PROJECT_SOURCE_DIR}/kernels/assembly/*
     ${PROJECT_SOURCE_DIR}/examples/faults/*)
foreach(example ${examples})
    string(REGEX MATCH "[^/]+/[^/]+$" alias ${example})
    set_source_files_properties(${example} PROPERTIES QT_RESOURCE_ALIAS ${alias})
endforeach()
qt_add_resources(qpulab_gui examples PREFIX /examples FILES ${examples})

add_executable(qpulab-gui main.cpp)
target_link_libraries(qpulab-gui PRIVATE qpulab_gui)
target_compile_options(qpulab-gui PRIVATE -O0)
target_compile_definitions(qpulab-gui PRIVATE QPULAB_VERSION="${PROJECT_VERSION}")
