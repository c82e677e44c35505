find_package(SQLite3 REQUIRED)
heapreel_folder(heapreel_values SQLite::SQLite3)
