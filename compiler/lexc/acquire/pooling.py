"""Give the tokens of one language to the verbs of another that they translate."""

import polars as pl

WINDOW = 30


def aligned_tokens(tokens: pl.DataFrame, sources: pl.DataFrame, window: int) -> pl.DataFrame:
    """Choose at most one `verb` for each `token`, by its sentence `pair`.

    `tokens` has a row for each verb that a token could translate, and `sources` one for each verb
    in a source sentence. Only a verb with no translation in its own pair looks into the window.
    """
    key = ["verb", "pair"]
    unmatched = sources.join(tokens, on=key, how="anti").with_columns(near="pair").sort("pair")
    nearby = tokens.sort("pair").join_asof(
        unmatched,
        on="pair",
        by="verb",
        strategy="nearest",
        tolerance=window,
        check_sortedness=False,
    )
    own = tokens.join(sources, on=key, how="semi").with_columns(near="pair")
    # Two verbs of one sentence that share a translation take its tokens in turn.
    turn = pl.col("token").rank("dense").over(key) != pl.col("verb").rank("dense").over("token")
    return (
        pl.concat([own, nearby.drop_nulls("near")])
        .sort((pl.col("pair") - pl.col("near")).abs(), turn, "verb")
        .unique("token", keep="first")
        .drop("near")
    )
