/* Finds a GPU's code object in each bundle of a program, with the calls that the HIP runtime makes of comgr.

   Usage: lookup SECTION ISA OFFSET...
   SECTION holds the bundles at those offsets. For each, this prints the ISA of what was found and its kernels, or "none". */
#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call)                                       \
  do {                                                   \
    if (amd_comgr_##call != AMD_COMGR_STATUS_SUCCESS) {  \
      fprintf(stderr, "amd_comgr_%s failed\n", #call);   \
      exit(1);                                           \
    }                                                    \
  } while (0)

struct Bytes {
  const char* start;
  size_t size;
};

static amd_comgr_data_t make_data(amd_comgr_data_kind_t kind, const char* start, size_t size) {
  amd_comgr_data_t data;
  MUST(create_data(kind, &data));
  MUST(set_data(data, size, start));
  return data;
}

/* The runtime does not know a bundle's size, and shows comgr its first page. */
static struct Bytes look_up(const char* bundle, const char* isa) {
  amd_comgr_code_object_info_t query = {isa};
  MUST(lookup_code_object(make_data(AMD_COMGR_DATA_KIND_FATBIN, bundle, 4096), &query, 1));
  return (struct Bytes){bundle + query.offset, query.size};
}

/* It takes a compressed bundle's size from the 32 bits after the magic, the version and the method. */
static struct Bytes unbundle(const char* bundle, const char* isa) {
  uint32_t size;
  memcpy(&size, bundle + 8, sizeof size);
  amd_comgr_data_t data = make_data(AMD_COMGR_DATA_KIND_OBJ_BUNDLE, bundle, size);
  MUST(set_data_name(data, "hipfatbin"));
  amd_comgr_data_set_t inputs, outputs;
  MUST(create_data_set(&inputs));
  MUST(create_data_set(&outputs));
  MUST(data_set_add(inputs, data));

  char id[256];
  snprintf(id, sizeof id, "hipv4-%s", isa);
  amd_comgr_action_info_t action;
  MUST(create_action_info(&action));
  MUST(action_info_set_language(action, AMD_COMGR_LANGUAGE_HIP));
  MUST(action_info_set_bundle_entry_ids(action, (const char*[]){id}, 1));
  MUST(do_action(AMD_COMGR_ACTION_UNBUNDLE, action, inputs, outputs));

  size_t found_size;
  MUST(action_data_get_data(outputs, AMD_COMGR_DATA_KIND_EXECUTABLE, 0, &data));
  MUST(get_data(data, &found_size, NULL));
  char* found = malloc(found_size + 1);
  MUST(get_data(data, &found_size, found));
  return (struct Bytes){found, found_size};
}

/* comgr trusts a bundle's labels, so the code object is asked what it is, and for the metadata of its kernels. */
static void describe(struct Bytes code) {
  amd_comgr_data_t data = make_data(AMD_COMGR_DATA_KIND_EXECUTABLE, code.start, code.size);
  char text[1024];
  size_t size = sizeof text, count;
  MUST(get_data_isa_name(data, &size, NULL));
  MUST(get_data_isa_name(data, &size, text));
  printf("%s", text);
  amd_comgr_metadata_node_t root, kernels, kernel, name;
  MUST(get_data_metadata(data, &root));
  MUST(metadata_lookup(root, "amdhsa.kernels", &kernels));
  MUST(get_metadata_list_size(kernels, &count));
  for (size_t i = 0; i < count; ++i) {
    MUST(index_list_metadata(kernels, i, &kernel));
    MUST(metadata_lookup(kernel, ".name", &name));
    MUST(get_metadata_string(name, &size, NULL));
    MUST(get_metadata_string(name, &size, text));
    printf(" %s", text);
  }
  puts("");
}

int main(int argc, char** argv) {
  enum { kLargestSection = 16 << 20 };
  char* section = calloc(1, kLargestSection);
  FILE* file = fopen(argv[1], "r");
  if (!file || fread(section, 1, kLargestSection, file) == kLargestSection) return 1;
  for (int i = 3; i < argc; ++i) {
    const char* bundle = section + atol(argv[i]);
    struct Bytes code = (memcmp(bundle, "CCOB", 4) ? look_up : unbundle)(bundle, argv[2]);
    if (code.size) {
      describe(code);
    } else {
      puts("none");
    }
  }
  return 0;
}
