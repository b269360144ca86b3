# The program itself says what may come next. Where it offers nothing, fish offers files.
function __qpulab_offers
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l last (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$last" 2>/dev/null | string match --regex '.+'
end
complete --command qpulab --condition '__qpulab_offers >/dev/null' --no-files --arguments '(__qpulab_offers)'
