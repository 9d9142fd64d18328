// nlohmann/json builds, dumps and parses a document. Usage: json ROUNDS
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

using nlohmann::json;

static json make_document(unsigned seed)
{
    json rows = json::array();
    for (int i = 0; i < 200; i++) {
        seed = seed * 1664525 + 1013904223;
        rows.push_back({{"id", i},
                        {"name", "row " + std::to_string(seed % 997)},
                        {"score", (seed >> 8) / 4096.0},
                        {"flags", {seed % 2 == 0, nullptr, seed % 100}}});
    }
    return rows;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
    json document = make_document(1);
    std::size_t bytes = 0;
    for (long round = 0; round < rounds; round++) {
        std::string text = document.dump();
        document = json::parse(text);
        bytes += text.size();
    }
    std::printf("%zu\n", bytes);
    return 0;
}
