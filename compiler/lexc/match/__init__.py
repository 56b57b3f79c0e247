"""A rule set as column operations: from a shard's tokens to its clauses."""
