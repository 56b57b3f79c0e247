"""Rule text to a tree with source positions, and diagnostics about it."""
