int middle();
extern "C" int plugin_entry() { return middle(); }
