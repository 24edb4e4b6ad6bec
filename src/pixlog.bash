# Bash completion for pixlog.  Commands and options come from its help, so they are never stale.

_pixlog() {
    local pixlog=$1 word=$2 previous=$3 choices

    if [[ ${COMP_WORDS[1]} == capture && " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
        [[ $previous != -- ]] || choices=$(compgen -c -- "$word")
    elif ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
        choices=$("$pixlog" help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
    elif [[ $previous == --format ]]; then
        choices='table csv json'
    elif [[ $previous == --api ]]; then
        choices='d3d12 vulkan'
    elif [[ $previous == --stage ]]; then
        choices='cs ps vs gs hs ds as ms raygeneration intersection anyhit closesthit miss callable node'
    elif [[ $word == -* ]]; then
        choices=$("$pixlog" help "${COMP_WORDS[1]}" 2>/dev/null |
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    elif [[ ${COMP_WORDS[1]} == views || (${COMP_WORDS[1]} == export && $previous == *.db) ]]; then
        choices=$("$pixlog" views | cut -d' ' -f1)
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _pixlog pixlog
