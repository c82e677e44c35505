# It takes minutes, so it skips itself unless HEAPREEL_TEST_ALL is set.
heapreel_browser_test(TomcatLeaksOnRedeploy tomcat.test.js)
set_tests_properties(TomcatLeaksOnRedeploy PROPERTIES SKIP_REGULAR_EXPRESSION "skipped [1-9]")
