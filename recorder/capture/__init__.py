"""What happens in a terminal and its worktree: relay, wire format, terminal text, git state, file edits."""
