/* Rust's v0 scheme. Hashes, lifetimes and the instantiating crate are left out. */
#include "symbolizer/demangle.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Back references let a short name stand for a huge or an endless one. */
#define MOST_STEPS 20000
#define MOST_DEPTH 100
#define LONGEST_TEXT 16384

struct parser {
    const char *start, *at;
    ARRAY(char) out;
    unsigned depth, steps;
    bool muted, failed;
};

struct identifier {
    const char *bytes;
    size_t length;
};

typedef void rule(struct parser *parser);

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and `apply` bounds the depth. */
static rule parse_path, parse_type, parse_constant;

static void put_bytes(struct parser *parser, const char *bytes, size_t length)
{
    parser->failed |= parser->out.count + length > LONGEST_TEXT;
    for (size_t i = 0; i < length && !parser->muted && !parser->failed; i++)
        *ARRAY_ADD(parser->out) = bytes[i];
}

static void put(struct parser *parser, const char *text)
{
    put_bytes(parser, text, strlen(text));
}

static void put_number(struct parser *parser, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    put(parser, digits);
}

static char take(struct parser *parser)
{
    parser->failed |= !*parser->at;
    return (char)(parser->failed ? '\0' : *parser->at++);
}

static bool accept(struct parser *parser, char c)
{
    return *parser->at == c && take(parser);
}

static void apply(struct parser *parser, rule *parse)
{
    parser->failed |= ++parser->steps > MOST_STEPS || parser->depth > MOST_DEPTH;
    parser->depth++;
    if (!parser->failed)
        parse(parser);
    parser->depth--;
}

/* Digits up to an underscore. */
static uint64_t take_digits(struct parser *parser, uint64_t base)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    uint64_t value = 0;
    while (!parser->failed && !accept(parser, '_')) {
        const char *digit = memchr(digits, take(parser), base);
        parser->failed |= !digit;
        value = value * base + (digit ? (uint64_t)(digit - digits) : 0);
    }
    return value;
}

static uint64_t take_number(struct parser *parser)
{
    return accept(parser, '_') ? 0 : take_digits(parser, 62) + 1;
}

static uint64_t take_optional_number(struct parser *parser, char tag)
{
    return accept(parser, tag) ? take_number(parser) + 1 : 0;
}

/* A name outside ASCII stays in Punycode. */
static struct identifier take_identifier(struct parser *parser)
{
    accept(parser, 'u');
    size_t length = 0;
    parser->failed |= *parser->at < '0' || *parser->at > '9';
    if (!accept(parser, '0')) {
        while (*parser->at >= '0' && *parser->at <= '9' && length < LONGEST_TEXT)
            length = length * 10 + (size_t)(*parser->at++ - '0');
    }
    accept(parser, '_');
    parser->failed |= strnlen(parser->at, length) < length;
    struct identifier identifier = {parser->at, parser->failed ? 0 : length};
    parser->at += identifier.length;
    return identifier;
}

static void put_identifier(struct parser *parser)
{
    struct identifier identifier = take_identifier(parser);
    put_bytes(parser, identifier.bytes, identifier.length);
}

static void follow_reference(struct parser *parser, rule *parse)
{
    uint64_t offset = take_number(parser);
    const char *resume = parser->at;
    parser->failed |= offset >= (uint64_t)(resume - parser->start);
    if (parser->failed)
        return;
    parser->at = parser->start + offset;
    apply(parser, parse);
    parser->at = resume;
}

/* Items up to an E. Returns their count. */
static unsigned parse_list(struct parser *parser, const char *open, rule *parse,
                           const char *separator)
{
    unsigned count = 0;
    put(parser, open);
    while (!parser->failed && !accept(parser, 'E')) {
        put(parser, count++ ? separator : "");
        apply(parser, parse);
    }
    return count;
}

static void parse_argument(struct parser *parser)
{
    if (take_optional_number(parser, 'L'))
        put(parser, "'_");
    else
        apply(parser, accept(parser, 'K') ? parse_constant : parse_type);
}

static void parse_nested_path(struct parser *parser, rule *parse_parent)
{
    char space = take(parser);
    apply(parser, parse_parent);
    uint64_t ordinal = take_optional_number(parser, 's');
    struct identifier name = take_identifier(parser);
    if (space >= 'a') {
        put(parser, name.length ? "::" : "");
        put_bytes(parser, name.bytes, name.length);
        return;
    }
    put(parser, "::{");
    if (space == 'C' || space == 'S')
        put(parser, space == 'C' ? "closure" : "shim");
    else
        put_bytes(parser, &space, 1);
    put(parser, name.length ? ":" : "");
    put_bytes(parser, name.bytes, name.length);
    put(parser, "#");
    put_number(parser, ordinal);
    put(parser, "}");
}

/* M is an inherent impl, X a trait's impl, and Y a trait's own item. */
static void parse_impl_path(struct parser *parser, char tag)
{
    if (tag != 'Y') {
        bool was_muted = parser->muted;
        parser->muted = true;
        take_optional_number(parser, 's');
        apply(parser, parse_path);
        parser->muted = was_muted;
    }
    put(parser, "<");
    apply(parser, parse_type);
    if (tag != 'M') {
        put(parser, " as ");
        apply(parser, parse_path);
    }
    put(parser, ">");
}

/* `self` parses the path's own parts, and `open` begins its generic arguments. */
static void parse_any_path(struct parser *parser, rule *self, const char *open)
{
    char tag = take(parser);
    if (tag == 'C') {
        take_optional_number(parser, 's');
        put_identifier(parser);
    } else if (tag == 'N') {
        parse_nested_path(parser, self);
    } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
        parse_impl_path(parser, tag);
    } else if (tag == 'I') {
        apply(parser, self);
        parse_list(parser, open, parse_argument, ", ");
        put(parser, ">");
    } else if (tag == 'B') {
        follow_reference(parser, self);
    } else {
        parser->failed = true;
    }
}

static void parse_path(struct parser *parser)
{
    parse_any_path(parser, parse_path, "<");
}

static void parse_value_path(struct parser *parser)
{
    parse_any_path(parser, parse_value_path, "::<");
}

static void parse_trait(struct parser *parser)
{
    apply(parser, parse_path);
    while (accept(parser, 'p')) {
        /* An associated type joins the list of arguments, if there is one. */
        bool has_list = !parser->muted && parser->out.count > 0 &&
                        parser->out.items[parser->out.count - 1] == '>';
        parser->out.count -= has_list;
        put(parser, has_list ? ", " : "<");
        put_identifier(parser);
        put(parser, " = ");
        apply(parser, parse_type);
        put(parser, ">");
    }
}

static void parse_function_type(struct parser *parser)
{
    take_optional_number(parser, 'G');
    put(parser, accept(parser, 'U') ? "unsafe " : "");
    if (accept(parser, 'K')) {
        put(parser, "extern \"");
        if (accept(parser, 'C'))
            put(parser, "C");
        else
            put_identifier(parser);
        put(parser, "\" ");
    }
    parse_list(parser, "fn(", parse_type, ", ");
    put(parser, ")");
    if (!accept(parser, 'u')) {
        put(parser, " -> ");
        apply(parser, parse_type);
    }
}

static const char *basic_type(char tag)
{
    static const char *const names[] = {"i8",   "bool",  "char",  "f64", "str", "f32", NULL,
                                        "u8",   "isize", "usize", NULL,  "i32", "u32", "i128",
                                        "u128", "_",     NULL,    NULL,  "i16", "u16", "()",
                                        "...",  NULL,    "i64",   "u64", "!"};
    return tag >= 'a' && tag <= 'z' ? names[tag - 'a'] : NULL;
}

static void parse_type(struct parser *parser)
{
    char tag = take(parser);
    if (basic_type(tag)) {
        put(parser, basic_type(tag));
    } else if (tag == 'R' || tag == 'Q') {
        take_optional_number(parser, 'L');
        put(parser, tag == 'R' ? "&" : "&mut ");
        apply(parser, parse_type);
    } else if (tag == 'P' || tag == 'O') {
        put(parser, tag == 'P' ? "*const " : "*mut ");
        apply(parser, parse_type);
    } else if (tag == 'A' || tag == 'S') {
        put(parser, "[");
        apply(parser, parse_type);
        if (tag == 'A') {
            put(parser, "; ");
            apply(parser, parse_constant);
        }
        put(parser, "]");
    } else if (tag == 'T') {
        put(parser, parse_list(parser, "(", parse_type, ", ") == 1 ? ",)" : ")");
    } else if (tag == 'F') {
        parse_function_type(parser);
    } else if (tag == 'D') {
        take_optional_number(parser, 'G');
        parse_list(parser, "dyn ", parse_trait, " + ");
        take_optional_number(parser, 'L');
    } else if (tag == 'B') {
        follow_reference(parser, parse_type);
    } else if (tag) {
        parser->at--;
        apply(parser, parse_path);
    }
}

static void parse_constant(struct parser *parser)
{
    char tag = take(parser);
    if (tag == 'B') {
        follow_reference(parser, parse_constant);
    } else if (tag == 'p') {
        put(parser, "_");
    } else if (tag == 'b') {
        put(parser, take_digits(parser, 16) ? "true" : "false");
    } else {
        put(parser, accept(parser, 'n') ? "-" : "");
        parser->failed |= !basic_type(tag) || strcspn(parser->at, "_") > 16;
        put_number(parser, take_digits(parser, 16));
    }
}
/* NOLINTEND(misc-no-recursion) */

char *demangle_rust_v0(const char *name)
{
    struct parser parser = {.start = name + 2, .at = name + 2};
    apply(&parser, parse_value_path);
    parser.muted = true;
    if (*parser.at >= 'A' && *parser.at <= 'Z')
        apply(&parser, parse_path);
    parser.failed |= parser.out.count == 0 || (*parser.at && *parser.at != '.');
    *ARRAY_ADD(parser.out) = '\0';
    if (!parser.failed)
        return parser.out.items;
    free(parser.out.items);
    return NULL;
}
