#!/usr/bin/env bash
# The harness and its lint: each way in which a broken test could pass.
# shellcheck source=tests/cli/lib.sh disable=SC2016
. "$PIXLOG_SOURCE/tests/cli/lib.sh"

# script_of BODY: makes inner.sh.  Its test ends well, so only BODY can fail it.
script_of() {
    printf '%s\n' '. "$PIXLOG_SOURCE/tests/cli/lib.sh"' 'two_steps() { false; true; }' \
        'test_it() {' "$1" 'same 1 1' '}' run_tests >inner.sh
}

# verdict 'FIRST LINE' BODY...
verdict() {
    local body
    for body in "${@:2}"; do
        script_of "$body"
        ONLY='' bash inner.sh >tap
        same "$body: $1" "$body: $(head -n 1 tap)"
    done
}

fails() {
    verdict 'not ok 1 - test_it' "$@"
}

passes() {
    verdict 'ok 1 - test_it' "$@"
}

# linted TEXT BODY...
linted() {
    local body
    needs shfmt jq
    for body in "${@:2}"; do
        script_of "$body"
        exits 1 "$PIXLOG_SOURCE/tests/cli/lint" inner.sh
        has out "inner.sh:4: $1"
    done
}

test_sound_tests_pass() {
    passes : 'same "$(echo a)" a' 'diff <(echo a) <(echo a)' 'same y "$(yes | head -n 1)"' 'exits 1 false' \
        'exits 1 two_steps' 'if false; then :; fi' 'same "" "$(grep x /dev/null || true)"' \
        'seq 3 >a; has a "$(seq 2)"; lacks a "$(seq 1 2 3)"' 'holds ! -e a'
}

test_plain_failures() {
    fails false 'false | cat' 'same 1 2' 'exits 0 false' 'holds -e a' '[[ -e a ]]' '((1 > 2))' 'cmp /dev/null "$0"'
}

test_a_failure_in_a_substitution() {
    fails 'same "$(false)" "$(false)"' 'same "$(sql a.db nonsense)" "$(sql a.db nonsense)"' \
        'diff <(false) <(false)' 'diff <(false | sort) <(true)' 'same "" "$(false; true)"' \
        'local x=$(false)' 'export x=$(false)' 'for x in $(false); do :; done' 'cat <<<"$(false)"' \
        '(($(echo 1; false) < 2))' '[[ $(false) == "" ]] || fail' 'if [[ $(false) ]]; then :; fi' \
        'same "" "$(false && true)"' 'same "" "$(exit 3)"' 'same "" "$(cat <missing)"' \
        'same "" "$(echo "$(false)")"' 'while read -r x; do :; done < <(false)' 'exits 0 same "" "$(false)"'
}

test_a_subshell_that_fails_after_the_test_has_ended() {
    fails ': < <(sleep 0.5; false)'
}

test_no_caller_can_ignore_an_assertion() {
    fails 'same 1 2 && true' 'same 1 2 || true' '! same 1 2' '(same 1 2) || true' 'exits 1 same 1 2' \
        'exits 0 two_steps'
}

test_empty_arguments_prove_nothing() {
    fails 'lacks missing x' 'lacks . x' 'echo a >a; has a ""' 'echo a >a; has a "$(printf "a\nb")"' \
        'x=; same $x $x' 'same "$typo" "$typo"' '((typo == 0))' 'same "" "$(echo "$typo")"' 'x=; holds -n $x'
}

test_a_test_must_assert() {
    fails return 'for x in $(true); do same 1 "$x"; done; return' 'exit 0' 'needs sh; return'
    passes '[[ -d . ]]; return' '((1 < 2)); return'
}

test_skips() {
    verdict 'ok 1 - test_it # SKIP no no-such-program' 'needs no-such-program'
    fails 'sh -c "exit 77"' 'echo "$(false)"; needs no-such-program'
}

test_a_sanitizer_report_is_no_finding() {
    echo 'int main(int n, char **v) { return v && 2147483647 + n; }' >overflow.c
    cc -fsanitize=undefined -fno-sanitize-recover=all overflow.c -o overflow || skip 'no UBSan'
    fails "exits 1 '$PWD/overflow'"
}

test_one_test_by_name() {
    script_of 'false; }; test_other() {'
    same $'ok 1 - test_other\n1..1' "$(ONLY=other bash inner.sh)"
    ONLY=missing bash inner.sh >tap
    has tap 'not ok 1 - test_missing'
}

test_lint() {
    linted '`a && b`' 'false && true' 'if true; then false && true; fi' 'for x in 1; do false && true; done' \
        'true || false && true' 'case 1 in 1) false && true ;; esac' 'if false; then :; else false && true; fi'
    linted '`! a`' '! true' '! true | cat' 'false || ! true'
    linted 'in a condition' 'two_steps || fail' 'if two_steps; then :; fi' '{ false; true; } || fail'
    linted '`$(<file)`' 'same "" "$(<missing)"'
    linted 'test_it replaces' ':; }; test_it() {'
    script_of 'if true && ! false; then :; fi; true && true || fail; ! false || fail'
    exits 0 "$PIXLOG_SOURCE/tests/cli/lint" inner.sh
    echo 'test_late() { :; }' >>inner.sh
    exits 1 "$PIXLOG_SOURCE/tests/cli/lint" inner.sh
    has out 'must end with run_tests'
}

run_tests
