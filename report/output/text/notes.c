/* The lines under a report: how far its figures can be trusted. */
#include "base/text.h"
#include "report/output/text/folding.h"

#include <stdlib.h>

static void print_marks_briefly(const struct view *view)
{
    const char *words[3] = {"", "", ""};
    size_t count = 0;
    if (view->marks & MARK_ESTIMATE)
        words[count++] = "~ marks an estimate";
    if (view->marks & MARK_AT_LEAST)
        words[count++] = "≥ marks a lower bound";
    if (view->marks & MARK_HOOKS)
        words[count++] = "! marks a time whose CPU part is largely hooks";
    if (count)
        view_print(view, "%s%s%s%s%s.", words[0], count > 1 ? "; " : "", words[1],
                   count > 2 ? "; " : "", words[2]);
}

static void print_marks(const struct view *view)
{
    if (view->marks & MARK_AT_LEAST)
        view_print(view, "≥ marks a lower bound: some calls were not counted there%s.",
                   view->folded & FOLDED_RECURSION ? ", or were folded away" : "");
    if (view->marks & MARK_ESTIMATE)
        view_print(view, "~ marks an estimate.");
    if (view->marks & MARK_HOOKS)
        view_print(view, "! marks a time whose CPU part is largely hooks.");
    if (view->is_narrow)
        view_print(view, "Some columns did not fit: see treeprof report --columns, or --width 0.");
}

static void print_caveats(const struct view *view, const char *prefix, int kinds)
{
    string_list caveats = profile_caveats(view->profile, kinds);
    ARRAY_EACH(caveat, caveats)
        view_print(view, "%s%s", prefix, *caveat);
    string_list_free(&caveats);
}

static void print_hooks(const struct view *view)
{
    const string_list *caveats = &view->hook_caveats; /* Their cost, then "mostly hooks". */
    if (caveats->count == 2 && view->is_brief) {      /* A summary names one remedy, at its end. */
        view_print(view, "%s %s", caveats->items[0], caveats->items[1]);
        return;
    }
    if (caveats->count > 0)
        view_print(view, "%s", caveats->items[0]);
    if (caveats->count < 2)
        return;
    view_print(view, "%s For truer times:", caveats->items[1]);
    if (!profile_is_lean(view->profile))
        view_print(view,
                   "  treeprof flags --lean          gives flags that add hooks after inlining");
    if (!profile_is_adaptive(view->profile))
        view_print(view,
                   "  treeprof run --mode adaptive   switches off hot, tiny functions as it runs");
    view_print(view, "  treeprof suggest               gives compiler flags that leave them out");
}

/* The notes are gathered first, so that the blank line above them appears only with them. */
void view_notes(struct view *view)
{
    struct view notes = *view;
    char *text;
    size_t length;
    notes.out = text_stream_open(&text, &length);
    folding_explain(&notes);
    if (view->is_brief)
        print_marks_briefly(&notes);
    else
        print_marks(&notes);
    print_caveats(&notes, "", CAVEAT_UNFINISHED | CAVEAT_ORDINARY_ENDING | CAVEAT_PARTIAL);
    print_caveats(&notes, "Warning: ", CAVEAT_WARNINGS);
    print_caveats(&notes, "", CAVEAT_DROPPED); /* The heading tells if wait is not sampled. */
    print_caveats(&notes, "", CAVEAT_TICK_SAMPLES);
    ARRAY_EACH(caveat, view->tree_caveats)
        view_print(&notes, "%s", *caveat);
    print_hooks(&notes);
    if (fclose(notes.out) != 0)
        memory_exhausted();
    if (length)
        fprintf(view->out, "\n%s", text);
    free(text);
}
