qpulab_library(support SOURCES error.cpp files.cpp spelling.cpp USES fmt::fmt)
