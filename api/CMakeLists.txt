# The public libraries. Their headers name only the standard library, and they export nothing but those.
find_package(nlohmann_json REQUIRED)

# qpulab_public_library(NAME FILE name SOURCES files... HEADERS files... USES targets...) declares qpulab::NAME.
function(qpulab_public_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE" "SOURCES;HEADERS;USES")
    set(target qpulab_public_${name})
    add_library(${target} SHARED ${arg_SOURCES})
    add_library(qpulab::${name} ALIAS ${target})
    list(TRANSFORM arg_HEADERS PREPEND include/qpulab/)
    target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${arg_HEADERS})
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_link_libraries(${target} PRIVATE ${arg_USES})
    qpulab_export_only(${target} exports.map)
    # A source keeps compiling against later releases, but their structs may grow.
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${arg_FILE}
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

qpulab_public_library(emulator FILE qpulab_emulator
    SOURCES binding.cpp program.cpp report.cpp run.cpp
    HEADERS argument.h emulator.h
    USES qpulab_assembler qpulab_simulation nlohmann_json::nlohmann_json)
set_target_properties(qpulab_public_emulator PROPERTIES UNITY_BUILD ON)

if(NOT QPULAB_EMULATOR_ONLY)
    qpulab_public_library(qpulab FILE qpulab SOURCES compile.cpp HEADERS qpulab.h USES qpulab_runtime)
    target_link_libraries(qpulab_public_qpulab PUBLIC qpulab::emulator)
endif()
