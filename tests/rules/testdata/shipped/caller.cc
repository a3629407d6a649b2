// Refers to the function CALLED, from main or, with ENTRY, from a library's function of that name.
extern "C" void CALLED();

#ifdef ENTRY
extern "C" void ENTRY() { CALLED(); }
#else
extern "C" int enrol(void (*)()) { return 0; }
int main(int argc, char**) {
  if (argc > 1) CALLED();
}
#endif
