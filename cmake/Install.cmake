# What `cmake --install` puts where. The programs find their libraries by relative paths, so the tree can be moved.
# The components are the Debian packages.

include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

set(public_targets qpulab_public_emulator)
if(NOT QPULAB_EMULATOR_ONLY)
    list(APPEND public_targets qpulab_public_qpulab qpulab_plugin)
endif()
install(TARGETS ${public_targets} EXPORT qpulab-targets LIBRARY DESTINATION lib FILE_SET HEADERS DESTINATION include)
install(EXPORT qpulab-targets NAMESPACE qpulab:: DESTINATION lib/cmake/qpulab)
write_basic_package_version_file(qpulab-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/qpulab-config.cmake ${PROJECT_BINARY_DIR}/qpulab-config-version.cmake DESTINATION lib/cmake/qpulab)

install(FILES README.md packaging/copyright DESTINATION share/doc/qpulab)
install(DIRECTORY docs DESTINATION share/doc/qpulab)
install(DIRECTORY examples kernels DESTINATION share/qpulab)

# All that is installed, without the tests.
add_custom_target(products DEPENDS qpulab_public_emulator)
if(QPULAB_EMULATOR_ONLY)
    return()
endif()

add_dependencies(products qpulab qpulab_opencl qpulab_public_qpulab)
set_target_properties(qpulab PROPERTIES INSTALL_RPATH $ORIGIN/../lib/qpulab)
set_target_properties(qpulab_opencl PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(qpulab_public_qpulab PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/qpulab")
install(TARGETS qpulab DESTINATION bin)
install(TARGETS qpulab_compiler qpulab_opencl qpulab_preload bcm_host bcm_host_0 bcm_host_opt DESTINATION lib/qpulab)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include/qpulab/plugin)

# The loader's file must hold a whole path, which is known only now. It looks for /usr's devices in /etc.
install(CODE "set(staged \"${PROJECT_BINARY_DIR}/installed/qpulab.icd\")")
install(CODE [[
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
    cmake_path(APPEND prefix lib/qpulab/libqpulab_opencl.so OUTPUT_VARIABLE library)
    file(WRITE "${staged}" "${library}\n")
    string(REGEX REPLACE "^/usr/?$" "" root "${prefix}")
    file(INSTALL "${staged}" DESTINATION "${root}/etc/OpenCL/vendors")
]])

install(FILES packaging/completion/qpulab.bash RENAME qpulab DESTINATION share/bash-completion/completions)
install(FILES packaging/completion/qpulab.fish DESTINATION share/fish/vendor_completions.d)
install(FILES packaging/completion/qpulab.zsh RENAME _qpulab DESTINATION share/zsh/vendor-completions)

# These are inside our binaries, so their notices go with them.
foreach(package libcli11-dev llvm-19-dev nlohmann-json3-dev opencl-c-headers)
    install(FILES /usr/share/doc/${package}/copyright RENAME ${package} DESTINATION share/doc/qpulab/notices OPTIONAL)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION share/doc/qpulab/notices OPTIONAL)

if(QPULAB_BUILD_GUI)
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gui)
    add_dependencies(products qpulab-gui)
    set_target_properties(qpulab-gui PROPERTIES INSTALL_RPATH $ORIGIN/../lib/qpulab)
    install(TARGETS qpulab-gui DESTINATION bin)
    install(FILES packaging/qpulab-gui.desktop DESTINATION share/applications)
    install(FILES packaging/qpulab.svg DESTINATION share/icons/hicolor/scalable/apps)
    install(FILES packaging/copyright DESTINATION share/doc/qpulab-gui)
endif()
include(Packages)
