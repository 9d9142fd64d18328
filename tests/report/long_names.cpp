// Gives every view something to show, with names that are too long for any terminal.
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <treeprof.h>
#include <unistd.h>

namespace a_storage_engine_with_a_long_name::and_an_inner_namespace_of_its_own
{
namespace
{
std::mutex the_mutex_that_guards_every_table_of_the_storage_engine;

struct ATableThatIsWrittenByManyThreadsAtOnce {
    static void *append_one_record_and_wait_until_it_is_on_the_disk(const std::string &key)
    {
        std::lock_guard<std::mutex> guard(the_mutex_that_guards_every_table_of_the_storage_engine);
        TREEPROF_RECORD("a_record_with_a_long_key", key.c_str());
        TREEPROF_COUNT("a_counter_of_the_records_that_were_appended_to_any_table_so_far", 1);
        FILE *file = fopen(key.c_str(), "w");
        bool is_written = file && write(fileno(file), key.data(), key.size()) > 0;
        if (file)
            fclose(file);
        usleep(2000);
        return is_written ? malloc(1000) : nullptr;
    }
};
} // namespace

void serve_one_request(int number)
{
    TREEPROF_SPAN_TAGGED("request", std::string(100, 't').c_str());
    ATableThatIsWrittenByManyThreadsAtOnce::append_one_record_and_wait_until_it_is_on_the_disk(
        std::string(150, 'k') + std::to_string(number));
}
} // namespace a_storage_engine_with_a_long_name::and_an_inner_namespace_of_its_own

int main()
{
    using a_storage_engine_with_a_long_name::and_an_inner_namespace_of_its_own::serve_one_request;
    std::thread first(serve_one_request, 1), second(serve_one_request, 2);
    serve_one_request(3);
    first.join();
    second.join();
    return 0;
}
