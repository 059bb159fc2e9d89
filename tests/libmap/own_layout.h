// Declares the classes as the course's headers do: the same members' sizes, and copyable.
// A program built this way has never seen our headers.
#include <ncurses.h>

#include <stdexcept>
#include <string>

class Screen {
 public:
  ~Screen();

 private:
  int numbers[2];
  void* pointers[2];
};

class Map {
 public:
  Map(const unsigned char*, int, int);
  Map(const char*, int, int);
  void drawMap();
  int getKey();
  void postNotice(const char*);
  unsigned int getPlayer(unsigned int);
  std::string getMessage();

 private:
  Screen screen;
  const unsigned char* board;
  int height, width;
};

static_assert(sizeof(Map) == 40, "the course's size");
