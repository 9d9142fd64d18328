/* Duktape sorts, converts JSON and recurses. Usage: duktape ROUNDS [errors] */
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

static const char work[] =
    "(function (rounds) {"
    "  function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "  var seed = 1, sum = 0;"
    "  for (var round = 0; round < rounds; round++) {"
    "    var rows = [];"
    "    for (var i = 0; i < 200; i++) {"
    "      seed = seed * 16807 % 2147483647;"
    "      rows.push({id: i, key: seed % 10007, name: 'row' + seed % 997});"
    "    }"
    "    rows.sort(function (a, b) { return a.key - b.key || a.id - b.id; });"
    "    sum += JSON.parse(JSON.stringify(rows))[100].key + fib(16);"
    "  }"
    "  return sum;"
    "})";

/* Each error is a longjmp inside the interpreter, some across native frames. */
static const char errors[] =
    "(function (rounds) {"
    "  function fail(n) { if (n == 0) throw new Error('deep'); fail(n - 1); }"
    "  var kinds = [function () { fail(5); }, function () { JSON.parse('[[{\"a\":'); },"
    "    function () { [1, 2].forEach(function () { null.x; }); }, function () { eval('(('); },"
    "    function () { try { fail(1); } finally { new RegExp('('); } }];"
    "  var caught = 0;"
    "  for (var i = 0; i < rounds * kinds.length; i++)"
    "    try { kinds[i % kinds.length](); } catch (error) { caught += error.name.length; }"
    "  return caught;"
    "})";

static void print_result(duk_context *context)
{
    puts(duk_safe_to_string(context, -1));
}

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    duk_eval_string(context, argc > 2 ? errors : work);
    duk_push_int(context, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
    duk_int_t status = duk_pcall(context, 1);
    print_result(context);
    duk_destroy_heap(context);
    return status;
}
