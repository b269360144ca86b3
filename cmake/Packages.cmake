# The Debian packages that `cpack` makes: qpulab, and qpulab-gui with the debugger.

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
# So that the OpenCL device's registration sees the true prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The developers of qpulab")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# The libraries that each package needs are read from its binaries.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME qpulab)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The command line, the OpenCL device, C++ libraries, examples and the manual.")
set(CPACK_DEBIAN_MAIN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "qpulab-gui, ocl-icd-libopencl1 | libopencl1, bash-completion")
# CPack's own list of libraries would offer other packages our stand-in for libbcm_host.
configure_file(packaging/shlibs.in shlibs)
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/conffiles ${PROJECT_BINARY_DIR}/shlibs)

set(CPACK_DEBIAN_GUI_PACKAGE_NAME qpulab-gui)
set(CPACK_DEBIAN_GUI_DESCRIPTION "The debugger, which steps a kernel forwards and backwards.")
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "qpulab (= ${PROJECT_VERSION}), qt6-qpa-plugins")
set(CPACK_DEBIAN_GUI_PACKAGE_RECOMMENDS fonts-dejavu-core)

include(CPack)
