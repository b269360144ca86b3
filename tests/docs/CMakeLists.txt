# The manual is tested as it stands: its commands are run, and its links followed.

# docs_test(NAME SCRIPT arguments...)
function(docs_test name script)
    add_test(NAME Docs.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(Docs.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT QPULAB_BUILD_DIR=${PROJECT_BINARY_DIR}
                         ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:qpulab>)
endfunction()

docs_test(README run-page README.md)
foreach(page tutorial command-line diagnostics checks profiling assembly pass-testing)
    docs_test(${page} run-page docs/${page}.md)
endforeach()
docs_test(adding-a-pass run-page docs/adding-a-pass.md
          ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I. -I${PROJECT_SOURCE_DIR} compiler/passes/merge_shifts.cpp)
docs_test(library run-page docs/library.md diff -I ^// saxpy_test.cpp examples/unit-test/saxpy_test.cpp)

docs_test(Links check-links)
docs_test(Coverage check-coverage .)
docs_test(ChecksCanFail faulty-pages)
