# shellcheck shell=bash
# Running checks and counting their results.  Sourced by the test scripts.
#
# Each result is a line, "passed NAME" or "failed NAME", in the file SIMDCOPY_TALLY.  A script
# that is called by another adds to its caller's count, and leaves the summary to it.

tally=$(mktemp)
outer_tally=${SIMDCOPY_TALLY:-}
export SIMDCOPY_TALLY=$tally
trap 'rm -f "$tally"' EXIT

# check NAME COMMAND...: one test.  Its output is shown if it fails, or if verbose is set.
check() {
	local output result=passed
	if [ -n "${verbose:-}" ]; then
		"${@:2}" || result=failed
	elif ! output=$("${@:2}" 2>&1); then
		printf '%s\n' "$output"
		result=failed
	fi
	echo "$result $1" | tee -a "$tally"
}

# suite NAME COMMAND...: a command that counts its own tests, but may die before it can.
suite() {
	local own status=0
	own=$(mktemp)
	SIMDCOPY_TALLY=$own "${@:2}" || status=$?
	if [ "$status" -ne 0 ] && ! grep -q '^failed' "$own"; then
		echo "failed (exit status $status)" >>"$own"
	fi
	sed -E "s|^[a-z]+|& $1:|" "$own" | flock "$tally" tee -a "$tally" >/dev/null
	rm -f "$own"
}

# Report the count, and exit.  Having checked nothing is a failure.
finish() {
	local passed failed
	passed=$(grep -c '^passed' "$tally" || true)
	failed=$(grep -c '^failed' "$tally" || true)
	if [ -n "$outer_tally" ]; then
		cat "$tally" >>"$outer_tally"
	else
		grep '^failed' "$tally" || true
		echo "$passed passed, $failed failed"
	fi
	exit $((failed > 0 || passed == 0))
}
