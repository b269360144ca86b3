# Builds under Clang's sanitizers, for the presets `address` and `thread`. See docs/robustness.md.

set(QPULAB_SANITIZER "" CACHE STRING "address (with undefined behaviour, and coverage for libFuzzer) or thread")
if(NOT QPULAB_SANITIZER)
    return()
endif()

set(sanitizers -fsanitize=${QPULAB_SANITIZER})
if(QPULAB_SANITIZER STREQUAL address)
    # The check of virtual calls compares types by address, and our shared libraries each hide their own.
    list(APPEND sanitizers -fsanitize=undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize-coverage=inline-8bit-counters,pc-table>")
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    # Our C is what `qpulab exec` preloads and the programs that it is tried on. No runtime can come before those,
    # so they get the checks that need none.
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=undefined;-fsanitize-trap=all;-fno-sanitize=nonnull-attribute>")
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")

# A shared runtime satisfies --no-undefined, and can be preloaded into an OpenCL host that was built without it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(runtimes ${resources}/lib/linux)
add_link_options("$<$<LINK_LANGUAGE:CXX>:${sanitizers};-shared-libsan;-Wl,-rpath,${runtimes}>")
string(SUBSTRING ${QPULAB_SANITIZER} 0 1 initial)
set(QPULAB_SANITIZER_RUNTIME ${runtimes}/libclang_rt.${initial}san-${CMAKE_SYSTEM_PROCESSOR}.so)
set(QPULAB_LIBFUZZER ${runtimes}/libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a)

# Instrumenting the same library templates for every file is most of the build. So each folder of these targets is one
# unit, as it is for scripts/lint.
function(qpulab_compile_by_folder)
    foreach(target ${ARGV})
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
        get_target_property(home ${target} SOURCE_DIR)
        get_target_property(sources ${target} SOURCES)
        list(FILTER sources INCLUDE REGEX "\\.cpp$")
        foreach(source ${sources})
            cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${home})
            string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${source})
            set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${folder})
        endforeach()
    endforeach()
endfunction()
cmake_language(DEFER CALL qpulab_compile_by_folder
    qpulab_assembler qpulab_bench qpulab_board qpulab_compiler qpulab_isa qpulab_profile qpulab_runtime qpulab_simulation)
