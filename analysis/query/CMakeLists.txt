heapreel_folder(heapreel_audit heapreel_cache heapreel_diff heapreel_hprof heapreel_leaks heapreel_output heapreel_simulate
                heapreel_sql heapreel_suspects)
