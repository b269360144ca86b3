find_package(CLI11 REQUIRED)

add_executable(qpulab main.cpp bench_command.cpp bisect_command.cpp code_commands.cpp commands.cpp completion.cpp
    exec_command.cpp icd_command.cpp init_command.cpp outputs.cpp progress_line.cpp run_command.cpp save.cpp)
target_link_libraries(qpulab PRIVATE qpulab_bench qpulab_board qpulab_runtime CLI11::CLI11)
# Parsing a command line takes no time to speak of, but optimising CLI11 does.
set_source_files_properties(main.cpp PROPERTIES
    COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS QPULAB_VERSION="${PROJECT_VERSION}")
