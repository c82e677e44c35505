heapreel_folder(heapreel_heap heapreel_read fmt::fmt)
