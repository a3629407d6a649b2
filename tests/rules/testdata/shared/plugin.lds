{ global: plugin_entry; local: *; };
