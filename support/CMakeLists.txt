qpulab_library(support SOURCES error.cpp file_names.cpp files.cpp spelling.cpp USES fmt::fmt)
