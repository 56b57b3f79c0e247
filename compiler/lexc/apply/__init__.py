"""Uses of the results: reranking, weighting, classifiers and analogy."""
