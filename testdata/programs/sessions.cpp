// A session server. The planted leak is in AuditLog::record, whose entries are never removed.
#include <chrono>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace shop {
struct AuditLog {
    std::map<int, std::string> entries;
    void record(int id, const std::string& request) { entries.emplace(id, request); }
};
struct PageCache {
    std::map<int, std::vector<char>> pages;
    void store(int id) { pages[id % 40] = std::vector<char>(8000 + id % 7 * 500); }
};
std::vector<std::string> parse_request(int id) {
    std::vector<std::string> fields;
    for (int index = 0; index < 3; index++) fields.push_back(std::string(600 + id % 300, 'a'));
    return fields;
}
void handle_request(int id, AuditLog& log, PageCache& cache) {
    auto fields = parse_request(id);
    cache.store(id);
    log.record(id, fields[0]);
}
}

int main(int argc, char** argv) {
    auto* log = new shop::AuditLog;
    shop::PageCache cache;
    for (int id = 0, count = argc > 1 ? std::atoi(argv[1]) : 600; id < count; id++) {
        shop::handle_request(id, *log, cache);
        if (argc < 3) std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
}
