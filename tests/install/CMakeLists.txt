# A sanitized build is not for installing: other projects would need its runtime.
if(QPULAB_SANITIZER OR NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

add_test(NAME Install.WorksWhenMoved
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved-prefix ${PROJECT_BINARY_DIR} $<TARGET_FILE:pi_host>)
if(QPULAB_BUILD_GUI)
    add_test(NAME Install.PackagesKeepQtApart COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages ${PROJECT_BINARY_DIR})
    # Both write the build's record of what it installed.
    set_tests_properties(Install.WorksWhenMoved Install.PackagesKeepQtApart PROPERTIES RESOURCE_LOCK install)
endif()
