find_package(ZLIB REQUIRED)

set(harnesses assembler capture data emulator launch machine_ir program vc4c)
list(TRANSFORM harnesses APPEND _harness.cpp OUTPUT_VARIABLE sources)
add_executable(fuzz main.cpp harness.cpp uses.cpp word_mutator.cpp ../emulator/random_code.cpp ${sources})
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_definitions(fuzz PRIVATE
    QPULAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" QPULAB_FUZZ_DATA="${CMAKE_CURRENT_BINARY_DIR}/data")
target_link_libraries(fuzz PRIVATE qpulab_runtime ZLIB::ZLIB)
if(QPULAB_SANITIZER STREQUAL address)
    target_link_libraries(fuzz PRIVATE -Wl,--whole-archive ${QPULAB_LIBFUZZER} -Wl,--no-whole-archive)
    # The readers also tell libFuzzer what they compare. In the emulator, that costs more than it finds.
    foreach(reader qpulab_assembler qpulab_isa qpulab_simulation)
        target_compile_options(${reader} PRIVATE -fsanitize-coverage=trace-cmp)
    endforeach()
else()
    set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(fuzz PRIVATE -O0)
endif()

foreach(harness ${harnesses})
    add_test(NAME FuzzSeeds.${harness} COMMAND fuzz ${harness})
endforeach()
