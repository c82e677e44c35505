add_executable(heapreel main.cpp)
target_link_libraries(heapreel PRIVATE heapreel_cli heapreel_shell)
target_compile_definitions(heapreel PRIVATE HEAPREEL_VERSION="${PROJECT_VERSION}")

add_custom_command(
  TARGET heapreel POST_BUILD
  COMMAND heapreel --man-page > heapreel.1
  COMMAND heapreel --bash-completion > heapreel.bash
  BYPRODUCTS heapreel.1 heapreel.bash)
