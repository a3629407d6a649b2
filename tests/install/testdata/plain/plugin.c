int plugin_value = 4;
