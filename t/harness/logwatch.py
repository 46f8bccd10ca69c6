"""Finding crashes in a server's log."""

import re

TROUBLE = re.compile(
    r"^TRAP:|PANIC:|\(PID \d+\) was terminated by signal|AddressSanitizer|: runtime error:"
    r"|VALGRIND-ERROR|WARNING: .*(?: leak:|was not closed|not closed at end|problem in alloc set"
    r"|detected write past)", re.MULTILINE)
KILLED = re.compile(r".*was terminated by signal 9.*")


class LogWatch:
    """Reads each part of a cluster's log once."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.offset = 0

    def trouble(self, allow_kill):
        """The log around the first new sign of trouble, or None."""
        end = self.cluster.log_path.stat().st_size
        text, self.offset = self.cluster.log(self.offset), end
        if allow_kill:
            text = KILLED.sub("", text)
        found = TROUBLE.search(text)
        return found and text[max(0, found.start() - 1000):found.start() + 5000]
