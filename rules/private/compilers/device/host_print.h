/* Prints from an AMD GPU, by asking a thread of libomptarget that serves the device while a kernel runs.

   The two share numbered ports in the host's memory. Each side has a flag for each port, and flips it to hand the
   port's packet over. The layout and the exchange are those of LLVM 21's libc/shared/rpc.h and its server. */

/* The server's codes for printf, with arguments packed as AMD's va_list has them. */
enum Stream { kStandardOutput = 'c' << 24 | 24, kStandardError = 'c' << 24 | 25 };

#if __clang_major__ != 21

/* A wrong guess at another version's layout would hang the kernel. */
static int host_print(enum Stream stream, const char* format, const void* arguments, unsigned lanes) { return -1; }

#else

struct Request {
  unsigned long lanes; /* a mask of those that take part */
  unsigned code;
};

union Packet {
  unsigned long words[8];
  char bytes[64];
};

struct Client {
  unsigned port_count;
  const unsigned* server_flags;
  unsigned* own_flags;
  struct Request* requests;
  union Packet* packets; /* for each port, one for each lane */
  unsigned locks[128];   /* a bit for each port */
};

/* The device runtime defines it, and libomptarget fills it in as it loads the image. */
extern struct Client __llvm_rpc_client;

struct Port {
  unsigned number, flag;
  union Packet* packet;
};

/* A device has one set of ports, which is that of the image that was loaded last. Any other image gets no answer, so
   each gives up for good if its first request is left waiting for some seconds. */
enum Server { kUntried, kAnswers, kSilent };
static enum Server server;
enum { kPatience = 1 << 22 }; /* in pauses of about a microsecond */

static enum Server server_state(void) { return __atomic_load_n(&server, __ATOMIC_RELAXED); }

static int owns_packet(const struct Port* port) {
  return __atomic_load_n(&__llvm_rpc_client.server_flags[port->number], __ATOMIC_ACQUIRE) == port->flag;
}

static void unlock(const struct Port* port) {
  __scoped_atomic_fetch_and(&__llvm_rpc_client.locks[port->number / 32], ~(1u << port->number % 32), __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}

static int open_port(struct Port* port, unsigned lanes) {
  struct Client* client = &__llvm_rpc_client;
  for (unsigned number = 0; client->port_count && server_state() != kSilent; number = (number + 1) % client->port_count) {
    const unsigned bit = 1u << number % 32;
    if (__scoped_atomic_fetch_or(&client->locks[number / 32], bit, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) & bit) continue;
    *port = (struct Port){number, __atomic_load_n(&client->own_flags[number], __ATOMIC_RELAXED), &client->packets[number * lanes]};
    if (owns_packet(port)) return 1;
    unlock(port);
  }
  return 0;
}

/* Hands the packet to the server, and reports whether it came back. */
static int hand_over(struct Port* port) {
  port->flag = !port->flag;
  __atomic_store_n(&__llvm_rpc_client.own_flags[port->number], port->flag, __ATOMIC_RELEASE);
  for (unsigned pauses = 0; !owns_packet(port); ++pauses) {
    if (pauses >= kPatience && server_state() != kAnswers) {
      __atomic_store_n(&server, kSilent, __ATOMIC_RELAXED);
      return 0;
    }
    __builtin_amdgcn_s_sleep(32);
  }
  __atomic_store_n(&server, kAnswers, __ATOMIC_RELAXED);
  return 1;
}

/* Sends a size and then that many bytes. The server's reply is in the packet afterwards. */
static int exchange(struct Port* port, const char* bytes, unsigned long size) {
  port->packet->words[0] = size;
  unsigned used = sizeof size;
  for (unsigned long i = 0; i < size; ++i) {
    if (used == sizeof port->packet->bytes) {
      if (!hand_over(port)) return 0;
      used = 0;
    }
    port->packet->bytes[used++] = bytes[i];
  }
  return hand_over(port);
}

static int exchange_text(struct Port* port, const char* text) {
  unsigned long size = 0;
  while (text[size++]) {
  }
  return exchange(port, text, size);
}

/* Only one lane of a wave may be in here. It takes the first lane's packet, whichever it is itself. */
__attribute__((noinline)) static int host_print(enum Stream stream, const char* format, const void* arguments, unsigned lanes) {
  struct Port port;
  if (!open_port(&port, lanes)) return -1;
  __llvm_rpc_client.requests[port.number] = (struct Request){1, stream};
  const unsigned long* reply = port.packet->words;

  /* The server reads the format, asks for the arguments by their size, and then for the text of each %s. */
  int answered = exchange_text(&port, format) && exchange(&port, arguments, reply[0]);
  while (answered && reply[1]) answered = exchange_text(&port, (const char*)reply[1]);
  const int result = answered ? (int)reply[0] : -1;
  unlock(&port);
  return result;
}

#endif
