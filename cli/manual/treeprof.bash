# shellcheck shell=bash
# Completion for treeprof. Commands, options and their choices come from --help.

_treeprof_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Prints the argument that an option takes, if any: _treeprof_argument HELP OPTION
_treeprof_argument() {
    local line pattern='^  (-[[:alnum:]], |    )(--[[:alnum:]-]+) ([^ ]+)'
    while IFS= read -r line; do
        if [[ $line =~ $pattern && ($2 == "${BASH_REMATCH[2]}" || "$2, " == "${BASH_REMATCH[1]}") ]]; then
            echo "${BASH_REMATCH[3]}"
            return
        fi
    done <<<"$1"
}

# Prints the values that are listed under an option: _treeprof_values HELP OPTION
_treeprof_values() {
    sed -En "/^ {2,6}(-., )?$2[ ,]/,/^\$/{ /^ {2,6}(-., )?$2[ ,]/!{ /^ {2,6}-/q; };
        s/^ {28}([a-z0-9_-]+).*/\\1/p; }" <<<"$1"
}

# _treeprof_value HELP OPTION ARGUMENT WORD. With no offer, bash completes files.
_treeprof_value() {
    local values=${3//|/ } word=$4 before=
    if [[ $3 != *'|'* ]]; then values=$(_treeprof_values "$1" "$2"); fi
    if [[ $3 == LIST ]]; then before=${word%"${word##*,}"}; fi
    mapfile -t COMPREPLY < <(compgen -P "$before" -W "$values" -- "${word#"$before"}")
}

_treeprof_profiles() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(
        compgen -d -- "$1"
        compgen -f -X '!*.treeprof' -- "$1"
    )
}

# Whether the profiled program's name is already on the line: the rest belongs to it.
_treeprof_has_program() {
    local i word
    for ((i = 2; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            ((i++))
        elif [[ $word != -* ]]; then
            return 0
        elif [[ ${COMP_WORDS[i + 1]} != = && $(_treeprof_argument "$1" "$word") ]]; then
            ((i++))
        fi
    done
    return 1
}

_treeprof() {
    local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} help argument
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
        _treeprof_offer "$help --help --version" "$word"
        return
    fi
    help=$("$program" "$command" --help 2>/dev/null) || return
    if [[ $command == run ]] && _treeprof_has_program "$help"; then
        return
    fi
    # bash splits --option=value into three words.
    if [[ $word == = ]]; then word=; fi
    if [[ $option == = ]]; then option=${COMP_WORDS[COMP_CWORD - 2]}; fi
    argument=$(_treeprof_argument "$help" "$option")
    if [[ $argument ]]; then
        _treeprof_value "$help" "$option" "$argument" "$word"
    elif [[ $word == -* ]]; then
        _treeprof_offer "$(sed -En 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p' <<<"$help")" "$word"
    else
        case $command/$COMP_CWORD in
        run/* | flags/*) mapfile -t COMPREPLY < <(compgen -c -- "$word") ;;
        ctl/2) _treeprof_offer "$(cd /proc && echo [0-9]*)" "$word" ;;
        ctl/3) _treeprof_offer "$(sed -En 's/.* ctl PID ([a-z|]+).*/\1/p' <<<"$help" | tr '|' ' ')" "$word" ;;
        *) _treeprof_profiles "$word" ;;
        esac
    fi
}

complete -o default -F _treeprof treeprof
