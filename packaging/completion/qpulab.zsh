#compdef qpulab
# The program itself says what may come next. Where it offers nothing, zsh offers files.
local -a offered=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#offered)); then compadd -a offered; else _files; fi
