heapreel_folder(heapreel_export heapreel_query)

find_program(HEAPREEL_ESBUILD esbuild REQUIRED)
find_path(HEAPREEL_NODE_MODULES d3-hierarchy/package.json PATHS /usr/share/nodejs REQUIRED)
find_file(HEAPREEL_D3_LICENCE NAMES d3-hierarchy/LICENSE node-d3-hierarchy/copyright REQUIRED
          PATHS ${HEAPREEL_NODE_MODULES} /usr/share/doc)
find_file(HEAPREEL_REACT_LICENCE NAMES react/LICENSE node-react/copyright REQUIRED
          PATHS ${HEAPREEL_NODE_MODULES} /usr/share/doc)

# The page's script and style, with React and the chart library bundled in, become string literals of the program.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*.ts page/*.tsx page/*.css)
foreach(entry main.tsx style.css)
  set(kind js)
  if(entry MATCHES css$)
    set(kind css)
  endif()
  add_custom_command(
    OUTPUT ${kind}.inc
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${HEAPREEL_NODE_MODULES} ${HEAPREEL_ESBUILD} page/${entry}
            --bundle --minify --target=es2022 --jsx=automatic --log-level=warning
            --outfile=${CMAKE_CURRENT_BINARY_DIR}/${kind}.inc
            "--banner:${kind}=R\"END(" "--footer:${kind}=)END\""
    DEPENDS ${page_files}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Bundling the report's ${entry}"
    VERBATIM)
endforeach()
# A target of its own, so that the linter can have these files without building the libraries.
add_custom_target(heapreel_page DEPENDS js.inc css.inc)
add_dependencies(heapreel_report heapreel_page)

file(READ ${HEAPREEL_D3_LICENCE} d3_licence)
file(READ ${HEAPREEL_REACT_LICENCE} react_licence)
file(CONFIGURE OUTPUT licence.inc CONTENT "R\"END(@d3_licence@\n@react_licence@)END\"\n" @ONLY)
target_include_directories(heapreel_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
