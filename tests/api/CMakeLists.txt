# Any change to the public API shows up as a change to its listing.
add_test(NAME Api.IsAsListed COMMAND bash -o pipefail -c "./list_api.sh | diff -u api.txt -"
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/analysis/api)
set_tests_properties(Api.IsAsListed PROPERTIES LABELS api)
