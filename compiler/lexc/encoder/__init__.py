"""Contextual embeddings of words, and the exemplars nearest to them."""
