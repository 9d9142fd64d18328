/*
 * The wrappers of MPI's functions, under each of their names. The outermost one that a call passes
 * makes the leaf, as it knows the program's line. Fortran's bindings call C's, by the MPI_ name in
 * MPICH and the PMPI_ name in Open MPI, so bytes are worked out there alone.
 */
#include "shim/preload/mpi/mpi.h"

enum binding {
    BINDING_C,
    BINDING_C_LARGE,
    BINDING_FORTRAN
};

/* One name of a function. */
struct entry {
    struct next_function next;
    const struct wrapped_function *function; /* Its kind is an enum byte_rule. */
    uint32_t arguments, binding;
};

enum {
    ERROR_NO_LIBRARY = 15 /* No family's MPI_SUCCESS, and MPICH's MPI_ERR_OTHER. */
};

#ifdef __aarch64__
#define REGISTER_PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h
#define REGISTER_ARGUMENTS a, b, c, d, e, f, g, h
#define IN_REGISTERS 8
#else
#define REGISTER_PARAMETERS word a, word b, word c, word d, word e, word f
#define REGISTER_ARGUMENTS a, b, c, d, e, f
#define IN_REGISTERS 6
#endif

/* A function ignores arguments beyond its own. */
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word);

bool treeprof_private_mpi_was_called;

/* From C's wrapper to the Fortran one around it. */
static __thread __attribute__((tls_model("initial-exec"))) struct {
    const struct wrapped_function *function;
    uint64_t bytes;
    enum mpi_problem problem;
} inner;

/* Not at load: there are a thousand names, and the library may come later, by dlopen. */
static NEVER_INLINE any_function *find_real(struct entry *entry)
{
    struct next_function next = {entry->next.name, next_in_any_module, NULL};
    if (!next_find(&next))
        return NULL;
    library_identify();
    PUBLISH(treeprof_private_mpi_was_called, true);
    PUBLISH(entry->next.address, next.address);
    return (any_function *)next.address;
}

ALWAYS_INLINE void add_bytes(struct wrapped_call *call, const struct entry *entry,
                             const struct arguments *arguments, int error)
{
    enum byte_rule rule = entry->function->kind;
    if (!known_library) {
        call->result = MPI_UNKNOWN_LIBRARY;
        return;
    }
    if (rule == BYTES_NONE)
        return;
    if (entry->binding != BINDING_FORTRAN) {
        enum mpi_problem problem = MPI_NO_PROBLEM;
        inner.bytes = error ? 0 : bytes_of_call(rule, arguments, &problem);
        inner.problem = problem;
        inner.function = entry->function;
    }
    bool is_known = inner.function == entry->function;
    call->amount = is_known ? inner.bytes : 0;
    call->result = is_known ? inner.problem : MPI_HIDDEN_FROM_C;
}

/* `on_stack` has the arguments that came in no register. */
static NEVER_INLINE word forward(struct entry *entry, struct arguments *arguments,
                                 const word *on_stack, uintptr_t caller)
{
    any_function *real = (any_function *)LOAD(entry->next.address);
    if (unlikely(!real) && !(real = find_real(entry)))
        return ERROR_NO_LIBRARY;
    word *at = arguments->at;
    for (uint32_t i = IN_REGISTERS; i < MOST_ARGUMENTS; i++)
        at[i] = i < entry->arguments ? on_stack[i - IN_REGISTERS] : 0;
    arguments->count = entry->arguments;
    arguments->is_large = entry->binding == BINDING_C_LARGE;
    if (entry->binding == BINDING_FORTRAN)
        inner.function = NULL;
    else if (known_library)
        bytes_prepare(entry->function->kind, arguments);
    struct wrapped_call call = {.function = entry->function, .caller = caller};
    return WRAPPED_CALL(call,
                        real(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], at[8], at[9],
                             at[10], at[11], at[12], at[13]),
                        add_bytes(&call, entry, arguments, (int)result));
}

#define ENTRY(symbol, name, count, binding)                                                    \
    DEFINE_WRAPPER(word, symbol, (REGISTER_PARAMETERS))                                        \
    {                                                                                          \
        static struct entry entry = {{#symbol, NULL, NULL}, &function_##name, count, binding}; \
        const word in_registers[] = {REGISTER_ARGUMENTS};                                      \
        struct arguments arguments;                                                            \
        __builtin_memcpy(arguments.at, in_registers, sizeof in_registers);                     \
        return forward(&entry, &arguments, __builtin_dwarf_cfa(), CALLER_PC());                \
    }

/* Fortran adds the error code, and then each string's length. */
#define FORTRAN_ENTRY(symbol, name, count, strings) \
    ENTRY(symbol, name, (count) + 1 + (strings), BINDING_FORTRAN)

#define PLAIN_WRAPPERS(name, fortran, count, strings, waits, rule) \
    static const struct wrapped_function function_##name = {       \
        LEAF_BY_CALLER("MPI_" #name, "libmpi"),                    \
        .with_row = WITH_ROW_MPI,                                  \
        .kind = BYTES_##rule,                                      \
        .time_metric = METRIC_MPI_NS,                              \
        .amount_metric = METRIC_MPI_BYTES,                         \
        .is_outermost_only = true};                                \
    ENTRY(MPI_##name, name, count, BINDING_C)                      \
    ENTRY(PMPI_##name, name, count, BINDING_C)                     \
    FORTRAN_ENTRY(mpi_##fortran##_, name, count, strings)          \
    FORTRAN_ENTRY(mpi_##fortran##_f08_, name, count, strings)

#define BUFFER_WRAPPERS(name, fortran, count, strings, waits, rule) \
    PLAIN_WRAPPERS(name, fortran, count, strings, waits, rule)      \
    ENTRY(MPI_##name##_c, name, count, BINDING_C_LARGE)             \
    ENTRY(PMPI_##name##_c, name, count, BINDING_C_LARGE)            \
    FORTRAN_ENTRY(mpi_##fortran##_f08ts_, name, count, strings)     \
    FORTRAN_ENTRY(mpi_##fortran##_f08ts_large_, name, count, strings)

MPI_BUFFER_TABLE(BUFFER_WRAPPERS)
MPI_PLAIN_TABLE(PLAIN_WRAPPERS)

/* A tool in the program may define the MPI_ names. Its calls then arrive by the others. */
static word own_init(REGISTER_PARAMETERS) __attribute__((alias("PMPI_Init")));
const struct wrapped treeprof_private_mpi = {"PMPI_Init", (void (*)(void))own_init,
                                             (void (*)(void))wrap_PMPI_Init};
