find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

qt_wrap_cpp(meta_objects window_test.h)
add_executable(gui_tests driver.cpp editing_test.cpp stepping_test.cpp views_test.cpp window_test.cpp ${meta_objects})
target_link_libraries(gui_tests PRIVATE qpulab_gui qpulab_oracle Qt6::Test)
target_compile_options(gui_tests PRIVATE -O0)
target_compile_definitions(gui_tests PRIVATE QPULAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    QPULAB_PROGRAM="$<TARGET_FILE:qpulab>" QPULAB_GUI="$<TARGET_FILE:qpulab-gui>")
set_target_properties(gui_tests PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set_source_files_properties(${meta_objects} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(gui_tests qpulab qpulab-gui)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS window_test.h)
file(STRINGS window_test.h cases REGEX "^    void [a-z_0-9]+\\(\\);")
foreach(case ${cases})
    string(REGEX MATCH "([a-z_0-9]+)\\(" _ ${case})
    add_test(NAME Window.${CMAKE_MATCH_1} COMMAND gui_tests ${CMAKE_MATCH_1})
    set_tests_properties(Window.${CMAKE_MATCH_1} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 300)
endforeach()
