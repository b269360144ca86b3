set(hosts ${PROJECT_BINARY_DIR}/tests/hosts)
foreach(host pi_host probe static_program)
    add_executable(${host} hosts/${host}.c)
    set_target_properties(${host} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${hosts})
    target_compile_definitions(${host} PRIVATE _GNU_SOURCE)
endforeach()
target_link_options(static_program PRIVATE -static -fno-sanitize=all)

qpulab_test(cli
    SOURCES
        compile_test.cpp
        completion_test.cpp
        exec_safety_test.cpp
        exec_test.cpp
        first_use_test.cpp
        long_run_test.cpp
        run_test.cpp
    USES qpulab_oracle)
add_dependencies(cli_tests qpulab pi_host probe static_program)
target_compile_definitions(cli_tests PRIVATE QPULAB_PROGRAM="$<TARGET_FILE:qpulab>" QPULAB_HOSTS="${hosts}")

qpulab_test(limits SOURCES limits_test.cpp outputs_test.cpp USES qpulab_oracle)
add_dependencies(limits_tests qpulab)
target_compile_definitions(limits_tests PRIVATE QPULAB_PROGRAM="$<TARGET_FILE:qpulab>")
