qpulab_library(support
    SOURCES error.cpp failure.cpp file_names.cpp half.cpp outline.cpp read_file.cpp spelling.cpp write_file.cpp
    USES fmt::fmt)
