qpulab_library(support SOURCES error.cpp files.cpp USES fmt::fmt)
