// A Mazewar player with only the core of docs/mazewar-protocol.md, and faults that can be switched on.
//
//     player FAULT NAME X Y DIR
//
// With a FAULT that it does not know, such as "none", it is sound. It takes the commands of
// `mazewar --headless`. The words "keys", "mouse", "unsteered" and "fires-back" change only how
// it is steered.

#include <arpa/inet.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

using std::string;
using Id = uint32_t;

const char* const MAZE[16] = {
    "********************************", "*           *        *         *",
    "* *** ***** * ****** * *** *** *", "* *   *          *       * *   *",
    "*   *** **** ***   ***** *   * *", "* ***** **** *** ******* ***** *",
    "*                              *", "*** ***** ******** ****** **** *",
    "*   *       *        *       * *", "* *** ***** * ****** * ***** * *",
    "*     *   *      *       *     *", "* *** * * ****** * ***** * *** *",
    "*   *   *      *   *     *   * *", "* * ********** ***** ******* * *",
    "*                              *", "********************************"};
const uint32_t FINGERPRINT = 0xf8626305;
enum { JOIN = 1, SHOT, CLAIM, VERDICT };

string planted;
bool fault(const char* name) { return planted == name; }

long now() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

struct Pose {
    int x, y, dir;
    bool is_floor() const { return x >= 0 && x < 32 && y >= 0 && y < 16 && MAZE[y][x] == ' '; }
    bool is_valid() const { return is_floor() && dir < 4; }
    bool at(Pose other) const { return x == other.x && y == other.y; }
    Pose step(int way) const { return {x + (way == 0) - (way == 2), y + (way == 1) - (way == 3), dir}; }
};

struct Missile {
    Pose origin;
    long fired;
    bool claimed;
    long meets_wall() const {
        long time = fired;
        for (Pose cell = origin; (cell = cell.step(cell.dir)).is_floor();) time += 200;
        return time;
    }
};

struct Peer {
    Pose pose;
    uint32_t sequence;
    uint64_t rank;  // 0, or one more than the ticket of its JOIN.
    long heard;
    bool has_left;
    std::map<uint32_t, Missile> missiles;
    bool is_present() const {
        long timeout = fault("never-drops") ? 60000 : fault("drops-early") ? 2000 : 5000;
        return !has_left && now() - heard < timeout;
    }
};

std::random_device entropy;
int sock;
sockaddr_in group;
string name;
Pose me;
Id id;
uint32_t sequence, shots;
int score;
uint64_t ticket;
long started, sent, entered;
bool joining = true, changed = true, owes_answer;
std::map<Id, Peer> peers;
std::map<uint32_t, Missile> missiles;
std::map<uint32_t, Id> victims, verdicts;
std::set<std::pair<Id, uint32_t>> claims;

string bytes(uint64_t value, int size) {
    string out;
    while (size--) out += char(value >> 8 * size);
    if (fault("little-endian")) std::reverse(out.begin(), out.end());
    return out;
}

string bytes(Pose pose) { return {char(pose.x), char(pose.y), char(pose.dir)}; }

void send_state(int flags = 0) {
    sequence += !fault("same-sequence");
    string out = "MZW\1" + bytes(id, 4) + bytes(sequence, 4) + bytes(FINGERPRINT, 4);
    out += bytes(fault("little-endian-score") ? __builtin_bswap32(score) : uint32_t(score), 4);
    out += bytes(me) + char(flags) + char(name.size()) + name;
    auto record = [&](char type, string value) { out += string{type, char(value.size())} + value; };
    if (joining && !fault("no-join")) record(JOIN, bytes(ticket, 8));
    for (auto& [number, missile] : missiles) {
        long age = fault("no-age") ? 0 : now() - missile.fired;
        if (now() < missile.meets_wall() + 1000)
            record(SHOT, bytes(number, 4) + bytes(missile.origin) + bytes(age, 2));
    }
    for (auto [shooter, number] : claims)
        if (peers[shooter].is_present()) record(CLAIM, bytes(shooter, 4) + bytes(number, 4));
    for (auto [number, victim] : verdicts) record(VERDICT, bytes(victim, 4) + bytes(number, 4));
    for (int copy = 0; copy < (flags && !fault("one-farewell") ? 3 : 1); copy++)
        sendto(sock, out.data(), out.size(), 0, reinterpret_cast<sockaddr*>(&group), sizeof group);
    if (fault("claims-once")) claims.clear();
    verdicts.clear();
    sent = now(), changed = owes_answer = false;
}

bool is_free(Pose cell) {
    for (auto& [_, peer] : peers)
        if (peer.is_present() && peer.pose.at(cell)) return false;
    return cell.is_floor();
}

void move(Pose to) { me = to, entered = now(), changed = true; }

void give_way() {
    bool must = false;
    for (auto& [other, peer] : peers) {
        bool is_senior = std::pair(peer.rank, other) < std::pair(joining ? ticket + 1 : 0, id);
        must |= peer.is_present() && peer.pose.at(me) && (is_senior || fault("always-yields"));
    }
    if (!must || fault("never-yields")) return;
    std::vector<Pose> queue{me};
    for (size_t next = 0; next < queue.size(); next++) {
        if (is_free(queue[next])) return move(queue[next]);
        for (int way = 0; way < 4; way++) {
            Pose cell = queue[next].step(way);
            auto is_it = [&](Pose seen) { return seen.at(cell); };
            if (cell.is_floor() && std::none_of(queue.begin(), queue.end(), is_it)) queue.push_back(cell);
        }
    }
}

bool hits(const Missile& missile) {
    if (missile.claimed || now() >= missile.meets_wall() + 1000) return false;
    long enters = missile.fired, stay = fault("fast-missiles") ? 100 : 200;
    long since = fault("no-history") ? now() : entered;
    for (Pose cell = missile.origin; (cell = cell.step(cell.dir)).is_floor(); enters += stay)
        if (cell.at(me) && enters <= now() && since < enters + stay) return true;
    return false;
}

void take_hits() {
    for (auto& [shooter, peer] : peers)
        for (auto& [number, missile] : peer.missiles) {
            if (!peer.is_present() || !hits(missile) || fault("ignores-hits")) continue;
            missile.claimed = true;
            claims.insert({shooter, number});
            score -= fault("pays-at-the-hit") ? 5 : 0;
            Pose to;
            do to = {int(entropy() % 32), int(entropy() % 16), int(entropy() % 4)};
            while (!is_free(to) || to.at(me) || !(to.step(to.dir).is_floor() || fault("faces-walls")));
            return move(to);
        }
}

void judge(Id claimant, uint32_t number) {
    bool was_fired = (number >= 1 && number <= shots) || fault("awards-anything");
    if (was_fired && (!victims.count(number) || fault("awards-twice"))) {
        victims[number] = claimant, score += 11, changed = true;
        missiles.erase(number);
    } else if (was_fired && fault("one-verdict")) {
        return;
    }
    verdicts[number] = was_fired ? victims[number] : 0, owes_answer = true;
}

void receive(const string& in) {
    auto number = [&](size_t at, int size) {
        uint64_t value = 0;
        while (size--) value = value << 8 | uint8_t(in.at(at++));
        return value;
    };
    auto pose = [&](size_t at) { return Pose{int(number(at, 1)), int(number(at + 1, 1)), int(number(at + 2, 1))}; };
    if (!fault("trusts-length") && (in.size() < 25 || in.size() > 1200)) return;
    Id sender = number(4, 4);
    size_t length = number(24, 1), first = 25 + length;
    if (in.substr(0, 4) != "MZW\1" || sender == 0 || sender == id || !pose(20).is_valid()) return;
    if (number(12, 4) != FINGERPRINT && !fault("any-maze")) return;
    if (length < 1 || length > 32 || first > in.size()) return;
    // Stricter than the page, which allows most of UTF-8.
    for (char letter : in.substr(25, length))
        if (!isprint(uint8_t(letter))) return;

    std::vector<size_t> records[5];
    const size_t SIZES[] = {0, 8, 9, 8, 8}, MOST[] = {0, 1, 8, 64, 32};
    for (size_t at = first; at < in.size(); at += 2 + number(at + 1, 1)) {
        if (at + 2 > in.size() || at + 2 + number(at + 1, 1) > in.size()) return;
        size_t type = number(at, 1);
        if (type < JOIN || type > VERDICT) {
            if (fault("no-extensions")) return;
            continue;
        }
        records[type].push_back(at + 2);
        if (number(at + 1, 1) < SIZES[type] || records[type].size() > MOST[type]) return;
        if (type == SHOT && !pose(at + 6).is_valid()) return;
    }

    uint32_t serial = number(8, 4);
    if (peers.count(sender) && !fault("accepts-old")) {
        uint32_t last = peers[sender].sequence;
        if (int32_t(serial - last) <= 0 || (fault("no-wrap") && serial < last)) return;
    }
    bool is_leaving = number(23, 1) & 1 && !fault("ignores-leaving");
    Peer peer{pose(20), serial, 0, now(), is_leaving, {}};
    for (size_t at : records[JOIN]) peer.rank = number(at, 8) + 1, owes_answer |= !fault("no-answer");
    for (size_t at : records[SHOT]) {
        Missile missile{pose(at + 4), now() - long(number(at + 7, 2)), false};
        auto& before = peers[sender].missiles;
        if (auto old = before.find(number(at, 4)); old != before.end())
            missile.fired = std::min(missile.fired, old->second.fired), missile.claimed = old->second.claimed;
        peer.missiles[number(at, 4)] = missile;
    }
    peers[sender] = peer;
    for (size_t at : records[CLAIM]) {
        Id shooter = number(at, 4);
        uint32_t missile = number(at + 4, 4);
        if (shooter == id) judge(sender, missile);
        if (peers.count(shooter) && peers[shooter].missiles.count(missile) && !fault("overhears-nothing"))
            peers[shooter].missiles[missile].claimed = true;
    }
    for (size_t at : records[VERDICT]) {
        bool was_open = claims.erase({sender, number(at + 4, 4)}) || fault("pays-twice");
        bool is_ours = number(at, 4) == id || fault("pays-for-others");
        if (was_open && is_ours && !fault("never-pays") && !fault("pays-at-the-hit")) score -= 5, changed = true;
    }
    give_way();
}

void obey(const string& command) {
    Pose ahead = me.step(me.dir);
    if (command == "forward" && (fault("walks-through-rats") ? ahead.is_floor() : is_free(ahead))) move(ahead);
    if (command == "right") me.dir = (me.dir + 1) % 4, changed = true;
    if (command == "left") me.dir = (me.dir + 3) % 4, changed = true;
    if (command == "fire" && !(missiles.count(shots) && now() < missiles[shots].meets_wall())) {
        shots++, score -= !fault("free-shots"), changed = true;
        if (ahead.is_floor()) missiles[shots] = {me, now(), false};
    }
    if (command == "quit") {
        if (!fault("no-farewell")) send_state(1);
        exit(0);
    }
}

void read_input() {
    static string typed;
    static const std::map<string, string> KEYS = {
        {"d", "forward"}, {"f", "right"}, {"s", "left"}, {"q", "quit"},
        {fault("mouse") ? "\33[<1;2;2M" : "k", "fire"}};
    char byte;
    if (read(0, &byte, 1) != 1) obey("quit");
    typed += byte;
    if (fault("keys") || fault("mouse")) {
        for (auto& [key, command] : KEYS)
            if (typed.find(key) != string::npos) typed.clear(), obey(command);
    } else if (byte == '\n') {
        obey(typed.substr(0, typed.size() - 1));
        typed.clear();
    }
}

long gap() {
    if (changed && !fault("late-changes")) return 10;
    if (fault("floods")) return 10;
    bool has_claim = std::any_of(claims.begin(), claims.end(), [](auto it) { return peers[it.first].is_present(); });
    if (joining || has_claim || owes_answer) return 50;
    return fault("slow-heartbeat") ? 3000 : fault("chatty") ? 100 : 1000;
}

int main(int count, char** arguments) {
    if (count != 6) return 2;
    planted = arguments[1], name = arguments[2];
    string compass = fault("wrong-compass") ? "nsew" : "nesw";
    me = {atoi(arguments[3]), atoi(arguments[4]), int(compass.find(arguments[5][0]))};
    id = fault("id-from-time") ? time(nullptr) : entropy() % UINT32_MAX + 1;
    ticket = time(nullptr) * 1000000ull, started = entered = now();
    if (termios modes; (fault("keys") || fault("mouse")) && tcgetattr(0, &modes) == 0) {
        cfmakeraw(&modes), tcsetattr(0, TCSANOW, &modes);
        if (fault("mouse")) fputs("\33[?1000h\33[?1006h", stdout), fflush(stdout);
    }

    sock = socket(AF_INET, SOCK_DGRAM, 0);
    group.sin_family = AF_INET, group.sin_addr.s_addr = inet_addr("224.1.1.1");
    group.sin_port = fault("no-htons") ? 5244 : htons(5244);
    int reuse = !fault("no-reuse");
    setsockopt(sock, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    if (bind(sock, reinterpret_cast<sockaddr*>(&group), sizeof group) != 0) return perror("bind"), 1;
    ip_mreq membership{group.sin_addr, {INADDR_ANY}};
    if (!fault("no-membership")) setsockopt(sock, IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership, sizeof membership);

    for (;;) {
        if (joining && now() - started >= 500 && !fault("joins-for-ever")) joining = false, changed = true;
        take_hits();
        if (fault("fires-back") && !claims.empty()) obey("fire");
        if (now() - sent >= gap()) send_state();
        pollfd sources[] = {{sock, POLLIN, 0}, {fault("unsteered") ? -1 : 0, POLLIN, 0}};
        poll(sources, 2, std::clamp(sent + gap() - now(), 0l, 50l));
        if (char buffer[1201]; sources[0].revents)
            receive(string(buffer, std::max(0l, recv(sock, buffer, sizeof buffer, 0))));
        if (sources[1].revents) read_input();
    }
}
