# The whole library as one target, with the headers that a new user starts from.
add_library(heapreel_api INTERFACE)
add_library(heapreel::heapreel ALIAS heapreel_api)
set_target_properties(heapreel_api PROPERTIES EXPORT_NAME heapreel)
target_include_directories(heapreel_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
target_link_libraries(heapreel_api INTERFACE heapreel_export heapreel_query heapreel_write)
