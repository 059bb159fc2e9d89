// A course program in miniature. Its arguments are a script, and its results go to stderr.
#ifdef OWN_LAYOUT
#include "own_layout.h"
#else
#include "Map.h"
#endif

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <new>

namespace {

const unsigned char W = 0x20;
unsigned char board[] = {
    W, W,    W,    W,    W,    W,  //
    W, 0x01, 0x40, 0x80, 0x06, 0,  //
    W, W,    W,    W,    W,    W,
};
const int HEIGHT = 3, WIDTH = 6, SPARE_CELL = 11;

Map* map;
char** words;

const char* word() { return *words++; }
int number() { return static_cast<int>(std::strtol(word(), nullptr, 0)); }

template <class T>
void print(const T& result) {
  std::cerr << result << std::endl;
}

void toggleAndDraw(int) {
  board[SPARE_CELL] ^= 0x10;
  map->drawMap();
}

void notify(int) { map->postNotice("From a handler"); }

void destroyMap(int) {
  delete map;
  map = nullptr;
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

// Allocated as a program that knows only the size would, with a canary right behind it.
void fenced() {
  alignas(8) unsigned char bytes[48];
  std::memset(bytes, 0xaa, sizeof bytes);
  Map* inside = new (bytes) Map(board, HEIGHT, WIDTH);
  inside->drawMap();
  inside->~Map();
  print(std::string(bytes + 40, bytes + 48) == std::string(8, '\xaa'));
}

void daemonise() {
  if (fork() == 0) {
    delete map;
    std::exit(0);
  }
  wait(nullptr);
}

std::function<void()> lastWish;

// Asked for before "open", it runs after the library's own exit hook.
void atExit(const std::function<void()>& command) {
  lastWish = command;
  std::atexit([] { lastWish(); });
}

// The usual loop of a course program, which counts its turns for so many milliseconds.
void keysFor(int milliseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  int calls = 0;
  for (Map* const kept = map; std::chrono::steady_clock::now() < end; ++calls) kept->getKey();
  print(calls);
}

// Destroys the Map and keeps its memory, so that calling it afterwards is not a use after free.
void destroyInPlace(int) { map->~Map(); }

void openSized() {
  int height = number(), width = number();
  map = new Map(board, height, width);
}

void* mapped;

void openMapped() {
  mapped = mmap(nullptr, sizeof board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  map = new Map(static_cast<char*>(std::memcpy(mapped, board, sizeof board)), HEIGHT, WIDTH);
}

const std::map<std::string, std::function<void()>> COMMANDS = {
    {"open", [] { map = new Map(board, HEIGHT, WIDTH); }},
    {"open-char", [] { map = new Map(reinterpret_cast<char*>(board), HEIGHT, WIDTH); }},
    {"open-null", [] { map = new Map(static_cast<char*>(nullptr), HEIGHT, WIDTH); }},
    {"open-sized", openSized},
    {"open-mapped", openMapped},
    {"unmap", [] { munmap(mapped, sizeof board); }},
    {"close", [] { delete map; }},
    {"draw", [] { map->drawMap(); }},
    {"toggle", [] { board[SPARE_CELL] ^= 0x10; }},
    {"key", [] { print(map->getKey()); }},
    {"keys-for", [] { keysFor(number()); }},
    {"getch", [] { print(getch()); }},
    {"notice", [] { map->postNotice(word()); }},
    {"notice-null", [] { map->postNotice(nullptr); }},
    {"player", [] { print(map->getPlayer(number())); }},
    {"message", [] { print(map->getMessage()); }},
    {"usr1-draws", [] { handle(SIGUSR1, toggleAndDraw, 0); }},
    {"usr1-draws-restarting", [] { handle(SIGUSR1, toggleAndDraw, SA_RESTART); }},
    {"usr2-notifies", [] { handle(SIGUSR2, notify, 0); }},
    {"term-closes", [] { handle(SIGTERM, destroyMap, 0); }},
    {"term-destroys", [] { handle(SIGTERM, destroyInPlace, 0); }},
    {"ignore-hangup", [] { handle(SIGHUP, SIG_IGN, 0); }},
    {"ignore-ctrl-c", [] { handle(SIGINT, SIG_IGN, 0); }},
    {"fenced", fenced},
    {"daemon", daemonise},
    {"usr1-at-exit", [] { atExit([] { raise(SIGUSR1); }); }},
    {"close-at-exit", [] { atExit([] { delete map; }); }},
    {"endwin", [] { endwin(); }},
    {"print", [] { std::cout << word() << std::endl; }},
    {"errors-on-screen", [] { dup2(STDOUT_FILENO, STDERR_FILENO); }},
    {"assert", [] { assert(!"six players"); }},
    {"throw", [] { throw 6; }},
    {"perror", [] { std::perror("sem_open"), std::exit(1); }},
    {"crash", [] { raise(SIGSEGV); }},
#ifdef OWN_LAYOUT
    {"copy", [] { Map(*map).postNotice("From a copy"); }},
#endif
};

// Built before main and destroyed after it.
struct Global {
  Global() { map = std::getenv("GLOBAL_MAP") ? new Map(board, HEIGHT, WIDTH) : nullptr; }
  ~Global() { delete (std::getenv("GLOBAL_MAP") ? map : nullptr); }
} global;

}  // namespace

int main(int, char** argv) {
  try {
    for (words = argv + 1; *words;) COMMANDS.at(word())();
  } catch (const std::exception& error) {
    print(error.what());
    return 3;
  }
}
