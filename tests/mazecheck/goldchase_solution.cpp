// A Gold Chase solution in the style that students use. The words in $QUIRKS plant faults in it,
// or choose among the ways in which sound solutions differ.
#include <fcntl.h>
#include <mqueue.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <ctime>
#include <fstream>
#include <iostream>

#include "Map.h"

struct Game {
  int rows, columns;
  pid_t pids[5];
  bool is_gold_found;
  sem_t unnamed;
  unsigned char cells[4000];
};

const char* const NAME = "/planted";
Game* game;
unsigned char* cells;
sem_t* semaphore;
Map* map;
std::ifstream file;
int seat, at;
unsigned char bit;
bool has_gold;

bool has(const std::string& quirk) {
  const char* quirks = getenv("QUIRKS");
  return (" " + std::string(quirks ? quirks : "") + " ").find(" " + quirk + " ") != std::string::npos;
}

void require(bool is_true, const char* what) {
  if (is_true) return;
  perror(what);
  exit(1);
}

void lock() {
  if (has("no-semaphore")) return;
  while ((has("tries-the-semaphore") ? sem_trywait(semaphore) : sem_wait(semaphore)) != 0) usleep(500);
}

void unlock() {
  if (!has("no-semaphore")) sem_post(semaphore);
}

int drop(unsigned char bits, bool is_careless) {
  int cell;
  do cell = rand() % (game->rows * game->columns);
  while (cells[cell] != 0 && !is_careless && !(has("joins-on-gold") && seat > 0 && cells[cell] > G_WALL));
  cells[cell] = bits;
  return cell;
}

void load(const std::string& path) {
  if (!file.is_open()) file.open(has("hard-coded-path") ? "/dev/null" : path);
  require(bool(file), path.c_str());
  std::string line, marks;
  std::getline(file, line);
  int gold = has("one-digit-count") ? line[0] - '0' : atoi(line.c_str());
  for (game->rows = 0; std::getline(file, line); ++game->rows) {
    // Such a loop counts a row too many if the file ends in a newline.
    if (has("reads-until-eof") && !file.eof() && file.peek() == EOF) ++game->rows;
    game->columns = line.size();
    marks += line;
  }
  if (has("hard-coded-path")) marks = "*    *", game->rows = 2, game->columns = 3, gold = 1;
  memset(cells, 0, marks.size());
  if (has("drops-last-row")) --game->rows;
  for (int cell = 0; cell < game->rows * game->columns; ++cell) {
    if (marks[cell] == '*') cells[cell] = has("ascii") ? '*' : G_WALL;
  }
  if (has("fixed-gold")) srand(1);
  for (int count = 0; count < gold + has("extra-gold"); ++count) {
    drop(count == 0 ? G_GOLD : G_FOOL, has("gold-in-walls"));
  }
  if (has("fixed-gold")) srand(time(nullptr));
}

void unlink_game() {
  if (!has("never-unlinks")) shm_unlink(NAME);
  if (!has("keeps-the-semaphore")) sem_unlink(NAME);
}

int count_players() {
  int count = 0;
  for (pid_t pid : game->pids) count += pid != 0;
  return count;
}

int free_seat() {
  int free = has("next-number") ? count_players() : has("starts-at-two") && !game->pids[1];
  while (free < 5 && game->pids[free] && !has("next-number")) ++free;
  return free;
}

std::string queue_name() { return NAME + std::to_string(seat); }

void start_daemon() {
  if (fork() > 0) return void(wait(nullptr));
  if (fork() > 0 || setsid() < 0) _exit(0);
  for (int descriptor = 0; descriptor < sysconf(_SC_OPEN_MAX); ++descriptor) close(descriptor);
  while (true) sleep(1);
}

// Returns whether this process made the game.
bool join(int count, char** arguments) {
  std::string path = has("own-file-name") ? "cave.dat" : "mymap.txt";
  if (has("asks-for-the-map")) std::cout << "Map file? " << std::flush, std::cin >> path;
  if (has("reads-first")) file.open(path);
  bool is_first;
  int segment;
  bool is_semaphore_late = has("creates-it-last") || has("waits-for-the-semaphore");
  if (has("unnamed-semaphore") || has("no-semaphore") || is_semaphore_late) {
    is_first = (segment = shm_open(NAME, O_RDWR | O_CREAT | O_EXCL, 0600)) >= 0;
    if (!is_first) segment = shm_open(NAME, O_RDWR, 0);
    while (!is_first && is_semaphore_late && (semaphore = sem_open(NAME, 0)) == SEM_FAILED) {
      require(has("waits-for-the-semaphore"), "sem_open");
      usleep(1000);
    }
  } else {
    semaphore = sem_open(NAME, O_CREAT | O_EXCL, 0600, has("starts-at-five") ? 4 : has("creates-it-free"));
    is_first = semaphore != SEM_FAILED;
    if (!is_first) semaphore = sem_open(NAME, 0);
    if (is_first && has("creates-it-free") && !has("fills-unlocked")) lock();
    if (is_first && has("loads-unlocked")) unlock(), std::ifstream(path).peek(), lock();
    if (!is_first && !has("chooses-seat-unlocked")) lock(), unlock();
    segment = shm_open(NAME, O_RDWR | (is_first ? O_CREAT : 0), 0600);
    if (has("counts-seats")) sem_open("/planted-seats", O_CREAT, 0600, 5);
  }
  require(segment >= 0, "shm_open");
  if (has("map-for-the-creator") || has("map-for-all")) {
    require((count > 1) == (is_first || has("map-for-all")), "arguments");
    if (is_first) path = arguments[1];
  }
  require(!is_first || ftruncate(segment, has("short-segment") ? 100 : sizeof(Game)) == 0, "ftruncate");
  int sharing = has("private-mapping") ? MAP_PRIVATE : MAP_SHARED;
  game = static_cast<Game*>(mmap(nullptr, sizeof(Game), PROT_READ | PROT_WRITE, sharing, segment, 0));
  cells = game->cells;
  if (has("unnamed-semaphore")) {
    semaphore = &game->unnamed;
    if (is_first) sem_init(semaphore, 1, 0);
  }

  seat = free_seat();
  if (!is_first && !has("joins-unlocked")) lock();
  if (!has("never-seeds") && (is_first || !has("only-first-seeds"))) {
    srand(has("seeds-with-its-id") ? getpid() : time(nullptr));
  }
  if (is_first && has("posts-before-filling")) unlock();
  if (is_first || has("everybody-loads")) load(path);
  if (is_first && is_semaphore_late) semaphore = sem_open(NAME, O_CREAT, 0600, 0);
  if (is_first && (has("fills-unlocked") || has("posts-before-filling"))) lock();
  if (!has("chooses-seat-unlocked")) seat = free_seat();
  if (has("takes-its-number")) require(count > 1 && atoi(arguments[1]) > 0, "number"), seat = atoi(arguments[1]) - 1;
  if (seat == 5 && !has("admits-a-sixth")) {
    if (!has("sixth-keeps-it")) unlock();
    if (has("sixth-unlinks")) unlink_game();
    std::cout << "The game is full\n";
    exit(0);
  }
  bit = 1 << seat;
  game->pids[seat % 5] = getpid();
  at = drop(bit, has(is_first ? "starts-in-walls" : "joins-in-walls"));
  if (is_first || !has("joins-unlocked")) unlock();
  return is_first;
}

void leave(bool has_won) {
  if (!has("quits-unlocked")) lock();
  if (!has("ghost")) cells[at] &= has("quitter-erases") ? 0 : ~bit;
  if (!(has_won && has("winner-keeps-its-seat"))) game->pids[seat] = 0;
  if (has("first-unlinks") ? seat == 0 : count_players() == 0) unlink_game();
  if (has_won && has("winner-unlinks")) unlink_game();
  if (has("exits-locked")) delete map, map = nullptr;
  if (!has("quits-unlocked") && !(has_won && has("winner-keeps-it"))) unlock();
  if (has("quitter-posts-twice") && !has_won) unlock();
  mq_unlink(queue_name().c_str());
}

// Returns whether the step wins.
bool step(int down, int right) {
  int row = at / game->columns + down, column = at % game->columns + right;
  int to = at + down * game->columns + right;
  bool is_off = row < 0 || row >= game->rows || column < 0 || column >= game->columns;
  bool may_win = has_gold || has("wins-without-gold") || (has("shares-the-gold") && game->is_gold_found);
  if (is_off && may_win) return !(has("no-win-below") && down > 0);
  if (is_off && !(has("wraps") && right != 0)) return false;

  bool is_locked = !has("moves-unlocked") && !(has("left-unlocked") && right < 0) &&
                   !(has("second-moves-unlocked") && seat > 0) && !has("locks-round-getkey");
  if (is_locked && !has("only-posts")) lock();
  unsigned char there = cells[to];
  if ((there & G_WALL && !has("through-walls")) || (there & G_ANYP && has("players-block"))) {
    if (is_locked && !has("wall-keeps-it")) unlock();
    if (has("says-ouch")) map->postNotice("Ouch");
    return false;
  }
  if (is_locked && has("writes-after-posting")) unlock(), is_locked = false;
  if (!has("trail")) cells[at] &= ~bit;
  cells[at = to] = (has("mover-erases") ? 0 : there) | bit;
  bool takes_gold_late = has("takes-gold-unlocked");
  if (!has("gold-stays") && !takes_gold_late) cells[at] &= ~(G_GOLD | G_FOOL);
  if (there & G_GOLD) game->is_gold_found = true;
  if (is_locked && !has("notice-locked")) unlock();
  if (takes_gold_late && there & (G_GOLD | G_FOOL)) cells[at] &= ~(G_GOLD | G_FOOL);
  if (!has("never-draws")) map->drawMap();
  for (pid_t pid : game->pids) {
    if (has("signals") && pid != 0 && pid != getpid()) require(kill(pid, SIGUSR1) == 0, "kill");
  }

  if (there & G_GOLD && has("crashes-on-gold")) std::cerr << "last words\n", raise(SIGSEGV);
  has_gold |= there & G_GOLD || (there & G_FOOL && has("fools-gold-wins"));
  bool is_real = bool(there & G_GOLD) != has("swaps-messages");
  if (there & G_GOLD || (there & G_FOOL && !has("no-fools-message"))) {
    map->postNotice(has("one-message") ? "Gold!" : is_real ? "YOU WON the gold" : "Fool's gold");
  }
  if (is_locked && has("notice-locked")) unlock();
  return has("wins-on-the-edge") && has_gold && (row == 0 || column == 0);
}

int main(int count, char** arguments) {
  struct sigaction redraw = {};
  redraw.sa_handler = [](int) { if (map) map->drawMap(); };
  sigaction(SIGUSR1, &redraw, nullptr);
  bool is_first = join(count, arguments);
  if (has("queues")) {
    mq_attr size = {};
    size.mq_maxmsg = 10, size.mq_msgsize = 120;
    require(mq_open(queue_name().c_str(), O_RDONLY | O_CREAT | O_EXCL, 0600, &size) >= 0, "mq_open");
  }
  if (has("daemon") && is_first) start_daemon();
  map = new Map(cells, game->rows, game->columns);
  if (has("greets-late")) usleep(30000);
  if (has("greets") || has("greets-late")) map->postNotice("Welcome!");

  bool has_won = false;
  while (!has_won) {
    if (has("locks-round-getkey")) lock();
    int key = map->getKey();
    if (key == (has("small-q") ? 'q' : 'Q') && !(has_gold && has("no-quit-with-gold"))) {
      if (has("locks-round-getkey")) unlock();
      break;
    }
    int down = (key == 'j') - (key == 'k'), right = (key == 'l') - (key == 'h');
    if (down || right) has_won = step(has("upside-down") ? -down : down, right);
    if (has("locks-round-getkey")) unlock();
    if (has_won && !has("silent-win")) map->postNotice("Victory is yours");
    has_won &= !has("winner-stays");
  }
  leave(has_won);
  delete map;
  return 42;
}
