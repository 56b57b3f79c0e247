"""The log of a lexicon's edits, the verdicts and answers that follow from it, and review sheets."""
