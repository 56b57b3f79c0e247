"""What each sign adds to the log odds of a link. `benchmarks/alignment.py fit` prints these."""

# With a dictionary, with an encoder, and with both.
WEIGHTS = {
    "kin": (2.6, 0.0, 1.1),
    "synonym": (1.1, 0.0, 0.3),
    "frames": (2.3, 0.9, 0.3),
    "in_clause": (0.5, -0.2, 0.0),
    "first_slot": (0.6, 1.3, 1.3),
    "later_slot": (1.5, 0.6, 1.3),
    "child": (0.4, 1.3, 0.7),
    "head": (2.1, 0.5, 1.2),
    "near": (1.5, 0.3, 0.3),
    "cosine": (0.0, 4.3, 3.3),
    "matched": (0.0, 3.9, 3.9),
    "light": (0.0, 1.5, 1.7),
    "base": (-2.7, -1.7, -1.5),
    "mentioned": (2.1, 1.8, 2.8),
    "unrelated": (-0.2, 0.0, 0.2),
    "linked_elsewhere": (1.0, 1.3, 0.1),
    "usually_linked": (1.0, 0.7, 0.8),
    "taken": (-2.4, -2.2, -1.8),
    "place_gap": (-3.2, -1.4, -2.0),
    "one_bare": (0.2, 0.3, 0.1),
    "one_root": (0.4, 0.4, 0.6),
    "both_roots": (1.4, 0.3, 0.7),
    "rivals": (-0.3, -0.4, -0.5),
}


def weights_for(*, has_dictionary: bool, has_encoder: bool) -> dict[str, float]:
    column = has_encoder * (1 + has_dictionary)
    return {sign: weights[column] for sign, weights in WEIGHTS.items()}
