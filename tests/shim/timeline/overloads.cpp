#include <string>

namespace web
{
struct Server {
    int handle(int code)
    {
        return code + 1;
    }
    std::string handle(const char *path)
    {
        return path;
    }
    int handle_all()
    {
        return handle(1) + handle(2) + static_cast<int>(handle("/").size());
    }
    int operator()() const
    {
        return 0;
    }
};

template <class Value> Value twice(Value value)
{
    return value + value;
}
} // namespace web

namespace
{
int hidden()
{
    return 0;
}
} // namespace

int main()
{
    web::Server server;
    return server.handle_all() - 6 + web::twice(0) + static_cast<int>(web::twice(0.0)) + server() +
           hidden();
}
