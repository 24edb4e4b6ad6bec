# Takes shfmt's syntax trees of some scripts, and prints a line for each fault.

# shfmt gives operators as numbers that change with its version.
def is_and: .Cmd.Type == "BinaryCmd" and .Cmd.Op == $sample.Stmts[0].Cmd.Op;
def is_or: .Cmd.Type == "BinaryCmd" and .Cmd.Op == $sample.Stmts[1].Cmd.Op;

def callee: .Cmd.Args[0].Parts[0].Value // "";
def functions: .. | objects | select(.Type == "FuncDecl");
def fault(text): "\(.Pos.Line): \(text)";

# The commands of a list whose status && or || looks at, and the last, whose status is the list's.
def operands: if is_and or is_or then .Cmd.X, .Cmd.Y | operands else . end;

# Statements whose status only `set -e` would see.  A function's last is seen by its caller.
def untested:
    [functions | .Body.Cmd.Stmts[-1].Pos.Offset] as $returned
    | .. | objects | (.Stmts, .Then, .Do) // empty | .[]?
    | select(.Pos.Offset | IN($returned[]) | not);

def tested:
    .. | objects
    | (.Cond | arrays | .[] | operands), (select(is_and or is_or) | .Cmd.X | operands), select(.Negated);

def has_several_steps: [.Stmts[]? | select(.Cmd.Type != "DeclClause" and callee != "asserted")] | length > 1;

def ignored_statuses:
    untested
    | (select(is_and) | fault("`a && b` ignores a failure of a: write two commands, or an if")),
      ([operands][-1] | select(.Negated) | fault("`! a` never fails: use exits or lacks"));

def suspended_errexit($long_functions):
    tested
    | select((.Cmd | has_several_steps) or (callee | IN($long_functions[])))
    | fault("in a condition, this runs on past a failure: use exits");

def unchecked_reads:
    .. | objects | select(.Type == "CmdSubst") | .Stmts[]? | select(.Cmd == null)
    | fault("`$(<file)` runs in no subshell, so its failure is lost: use cat");

def idle_tests:
    [functions | select(.Name.Value | startswith("test_"))] as $tests
    | ($tests | group_by(.Name.Value)[] | .[1:][] | fault("\(.Name.Value) replaces a test of that name")),
      (.Stmts[-1] | select($tests != [] and callee != "run_tests") | fault("the script must end with run_tests"));

[functions | select(.Body.Cmd | has_several_steps) | .Name.Value] as $long_functions
| .[]
| "\(.Script):\([ignored_statuses, suspended_errexit($long_functions), unchecked_reads, idle_tests] | unique[])"
