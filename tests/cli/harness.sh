# Runs a script's test_* functions, each in an empty folder, and reports in TAP.
#
# A test fails when a command fails, when any subshell fails (so also a command or process
# substitution), when it reads an unset variable, or when it has asserted nothing.  Where a failure
# is expected, use `exits`.  tests/cli/lint finds the failures that bash hides from all of this.
# shellcheck shell=bash disable=SC2034

BROKEN_PIPE=141
STRAGGLER_SECONDS=10 # a failed test may leave a process that never ends

# By default a sanitizer exits with 1, which `pixlog check` and `pixlog diff` also do.
export ASAN_OPTIONS=exitcode=99:${ASAN_OPTIONS-} UBSAN_OPTIONS=exitcode=99:${UBSAN_OPTIONS-}

# Verdicts are files, so that they get out of subshells and no caller can ignore them.
fail() {
    echo "$*" >>"$verdicts/failed"
    exit 1
}

skip() {
    echo "$*" >"$verdicts/skipped"
    exit 0
}

asserted() {
    : >"$verdicts/asserted"
}

# Bash clears the EXIT trap in a subshell but keeps the DEBUG trap, which can set it again.
watch_subshell() {
    watched_shell=$BASHPID
    # shellcheck disable=SC2064
    trap "subshell_ended \$? '${BASH_SOURCE[1]##*/}:${BASH_LINENO[0]}'" EXIT
}

# A reader such as `head` may leave early.
subshell_ended() {
    (($1 == 0 || $1 == BROKEN_PIPE)) || echo "$2: a subshell exited with $1" >>"$verdicts/failed"
}

# strictly COMMAND...: in a subshell whose status the caller will look at.  A test's own [[ ]] and
# (( )) count as assertions.
strictly() (
    trap - EXIT
    watched_shell=$BASHPID
    set -o errexit -o errtrace -o functrace -o nounset -o pipefail
    shopt -s inherit_errexit
    trap '((BASHPID == watched_shell)) || watch_subshell
          [[ ${FUNCNAME-}:${BASH_COMMAND:0:2} != test_*:@("[["|"((") ]] || asserted' DEBUG
    "$@"
)

in_own_folder() {
    cd "$verdicts/work" || exit
    trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from $BASH_COMMAND" >>"$verdicts/stopped"' ERR
    "$1"
}

# status_of NAME: runs a test, and prints its status once its subshells have given their verdicts.
# Nothing else waits for a process substitution, and one that fails closes its output before its
# EXIT trap runs.  So every process of the test holds a pipe, which ends when the last of them does.
status_of() {
    {
        exec {held_open}>&1
        strictly in_own_folder "$1" >"$verdicts/log" 2>&1 </dev/null
        echo $?
    } | {
        read -r status
        read -rt "$STRAGGLER_SECONDS"
        echo "${status:-1}"
    }
}

# run_test NUMBER NAME
run_test() {
    local status

    verdicts=$(mktemp -d) # global, because an EXIT trap may see no locals
    mkdir "$verdicts/work"
    status=$(status_of "$2")
    if ((status != 0)); then
        [[ ! -e $verdicts/stopped ]] || tail -n 1 "$verdicts/stopped" >>"$verdicts/log"
        : >>"$verdicts/failed"
    elif [[ ! -e $verdicts/asserted && ! -e $verdicts/skipped ]]; then
        echo 'it asserted nothing' >>"$verdicts/failed"
    fi

    if [[ -e $verdicts/failed ]]; then
        echo "not ok $1 - $2"
        awk '{ print "# " $0 }' "$verdicts/log" "$verdicts/failed"
    elif [[ -e $verdicts/skipped ]]; then
        echo "ok $1 - $2 # SKIP $(cat "$verdicts/skipped")"
    else
        echo "ok $1 - $2"
    fi
    chmod -R u+rwx "$verdicts"
    rm -rf "$verdicts"
}

# Runs the tests that $ONLY names, with or without their test_, or else all.
run_tests() {
    local name count=0

    for name in ${ONLY:-$(compgen -A function test_)}; do
        run_test $((++count)) "test_${name#test_}"
    done
    ((count > 0)) || echo 'Bail out! The script has no tests.'
    echo "1..$count"
}
