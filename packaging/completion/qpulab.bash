# The program itself says what may come next. Where it offers nothing, bash offers files.
_qpulab() {
    mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _qpulab qpulab
