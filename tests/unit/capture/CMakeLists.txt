# `./dev sanitize` also runs these under ThreadSanitizer, so they link as little as they can.
heapreel_tests(heapreel_read)
