"""Corpus files to token tables in shards, and the cache that keeps them."""
