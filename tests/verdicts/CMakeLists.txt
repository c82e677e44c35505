# A few short runs. `./dev verdicts` runs them all.
add_test(NAME VerdictsOnRealServers COMMAND node --test verdicts.test.js WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(VerdictsOnRealServers PROPERTIES LABELS verdicts TIMEOUT 900 SKIP_REGULAR_EXPRESSION "skipped [1-9]"
                     ENVIRONMENT HEAPREEL_BUILD=${PROJECT_BINARY_DIR})
