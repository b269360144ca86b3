# Settings that every target shares, and the functions that declare libraries and tests.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Designated initialisers leave members to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# g++ 12 reports overlapping copies that cannot happen in std::string (GCC bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
# A fused multiply-add would make results depend on the host.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)
add_link_options(-fuse-ld=gold)

find_package(fmt REQUIRED)

# qpulab_library(NAME SOURCES files... [USES targets...]) declares the static library qpulab_NAME.
function(qpulab_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_library(qpulab_${name} STATIC ${arg_SOURCES})
    target_include_directories(qpulab_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(qpulab_${name} PUBLIC ${arg_USES})
endfunction()

# qpulab_export_only(TARGET MAP) hides all of a shared library but what a version script names. Gold would also export
# whatever the compiler's library uses.
function(qpulab_export_only target map)
    cmake_path(ABSOLUTE_PATH map)
    target_link_options(${target} PRIVATE -fuse-ld=bfd LINKER:--version-script=${map} LINKER:--no-undefined)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()

# qpulab_test(NAME SOURCES files... [USES targets...]) declares the GoogleTest program NAME_tests.
# Its sources compile as one unit, since parsing GoogleTest costs more than most test files do.
function(qpulab_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_executable(${name}_tests ${arg_SOURCES})
    set_target_properties(${name}_tests PROPERTIES
        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_compile_options(${name}_tests PRIVATE -O0)
    target_compile_definitions(${name}_tests PRIVATE QPULAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name}_tests PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                         PROPERTIES TIMEOUT 600 LABELS ${name})
endfunction()
