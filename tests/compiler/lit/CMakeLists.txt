# File tests in LLVM's manner: each file here holds its own RUN and CHECK lines.
find_package(LLVM 19.1 REQUIRED CONFIG PATHS /usr/lib/llvm-19/lib/cmake/llvm)
find_package(Python3 REQUIRED)
find_file(QPULAB_LIT lit.py PATHS ${LLVM_INSTALL_PREFIX}/build/utils/lit REQUIRED)

add_library(faulty_passes MODULE faulty_passes.cpp)
target_link_libraries(faulty_passes PRIVATE qpulab::plugin)
set_target_properties(faulty_passes PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GENERATE OUTPUT lit.site.cfg CONTENT "import lit.formats
config.name = 'passes'
config.test_format = lit.formats.ShTest()
config.suffixes = ['.mir', '.test']
config.test_source_root = '${CMAKE_CURRENT_SOURCE_DIR}'
config.test_exec_root = '${CMAKE_CURRENT_BINARY_DIR}'
config.environment['PATH'] = '$<TARGET_FILE_DIR:qpulab>:${LLVM_TOOLS_BINARY_DIR}:' + config.environment['PATH']
config.substitutions += [
    ('%root', '${PROJECT_SOURCE_DIR}'),
    ('%tutorial', '$<TARGET_FILE:mask_by_multiplying>'),
    ('%faulty', '$<TARGET_FILE:faulty_passes>'),
]
")
add_test(NAME PassFiles COMMAND Python3::Interpreter -B ${QPULAB_LIT} --verbose ${CMAKE_CURRENT_BINARY_DIR})
