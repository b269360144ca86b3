# The example needs no more than the emulator, so it also shows that this links without the compiler.
add_executable(squares ${PROJECT_SOURCE_DIR}/examples/emulator-only/squares.cpp)
target_link_libraries(squares PRIVATE qpulab::emulator)
target_compile_options(squares PRIVATE -O0)
set_target_properties(squares PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME Library.RunsAssemblyWithoutTheCompiler COMMAND squares)
set_tests_properties(Library.RunsAssemblyWithoutTheCompiler PROPERTIES PASS_REGULAR_EXPRESSION "15 squared is 225,")

if(NOT QPULAB_EMULATOR_ONLY)
    qpulab_test(api
        SOURCES library_test.cpp ${PROJECT_SOURCE_DIR}/examples/unit-test/saxpy_test.cpp
        USES qpulab::qpulab qpulab_oracle)
    add_dependencies(api_tests qpulab)
    target_compile_definitions(api_tests PRIVATE QPULAB_PROGRAM="$<TARGET_FILE:qpulab>")
endif()
