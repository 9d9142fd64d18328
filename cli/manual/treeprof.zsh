#compdef treeprof
# Completion for treeprof. Commands, options and their choices come from --help.

# Adds the option that _treeprof_options has read to `specs`, in the notation of _arguments.
_treeprof_add_option() {
    [[ $name ]] || return 0
    local action=_files value= meaning=${${text//(#m)[\]\[\\]/\\$MATCH}%:}
    if [[ $argument == *'|'* ]]; then
        action="(${argument//|/ })"
    elif [[ $argument == LIST && $#values -gt 0 ]]; then
        action="_sequence compadd - $values"
    elif (($#values)); then
        action="($values)"
    fi
    [[ $argument ]] && value=":${argument//:/\\:}:$action"
    specs+=("*$name${argument:+=}[$meaning]$value")
    [[ $letter ]] && specs+=("*$letter${argument:++}[$meaning]$value")
    name=
}

_treeprof_options() {
    local line name letter argument text
    local -a values
    for line in "${(@f)1}" ''; do
        if [[ $line =~ '^  ((-[[:alnum:]]), |    )(--[[:alnum:]-]+)( ([^ ]+))? *(.*)' ]]; then
            local -a parts=("${match[@]}")
            _treeprof_add_option
            letter=$parts[2] name=$parts[3] argument=$parts[5] text=$parts[6] values=()
        elif [[ $line =~ '^ {28}([a-z0-9_-]+)' ]]; then
            values+=($match[1])
        elif [[ $line =~ '^ {26}(.*)' ]]; then
            (($#values)) || text+="${text:+ }$match[1]"
        else
            _treeprof_add_option
        fi
    done
}

_treeprof() {
    local program=${${(Q)words[1]}/#\~/$HOME} help MATCH MBEGIN MEND
    local -a specs match mbegin mend
    if ((CURRENT == 2)); then
        help=$("$program" --help 2>/dev/null)
        specs=(${(f)${${help#*$'Commands:\n'}%%$'\n\n'*}})
        specs=("${(@)specs/(#b)  ([a-z]##) ##/$match[1]:}")
        _describe -t commands command specs -- '(--help --version)'
        return
    fi
    shift words
    ((CURRENT--))
    help=$("$program" "$words[1]" --help 2>/dev/null) || return
    _treeprof_options "$help"
    case $words[1] in
    # All after the program's name belongs to the program.
    run) specs+=('(-)1:program: _command_names -e' '*::argument:_normal') ;;
    flags) specs+=('1:compiler: _command_names -e') ;;
    ctl)
        local -a actions=(${${(M)${(f)help}:#* ctl PID *}/(#b)* ctl PID ([a-z|]##)*/$match[1]})
        specs+=('1:process:_pids' "2:action:(${actions//|/ })" '3:file:_files')
        ;;
    *) specs+=('*:profile:_files -g "*.treeprof(-.)"') ;;
    esac
    _arguments -S : $specs
}

_treeprof "$@"
