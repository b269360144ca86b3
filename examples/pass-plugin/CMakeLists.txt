add_library(mask_by_multiplying MODULE mask_by_multiplying.cpp)
target_link_libraries(mask_by_multiplying PRIVATE qpulab::plugin)
set_target_properties(mask_by_multiplying PROPERTIES PREFIX "")
