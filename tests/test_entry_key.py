"""The entry's key is spelled out in one module, so that it can gain a field."""

import ast
import re
from pathlib import Path

import polars as pl

import lexc
from lexc.match.entry_key import ENTRY_ID, EntryKey, keys_of

SOURCES = [path for path in Path(lexc.__file__).parent.rglob("*.py") if path.stem != "entry_key"]
KEYS = {"ENTRY", "PRINTED_ENTRY", "OUTCOME"}


def test_a_table_and_python_give_an_entry_the_same_id():
    keys = [EntryKey("take off", "NP V"), EntryKey("take", "off NP V"), EntryKey('"給"', "V")]
    table = pl.DataFrame(keys, dict.fromkeys(EntryKey._fields, pl.String), orient="row")
    ids = table.select(ENTRY_ID).to_series().to_list()
    assert ids == [key.id for key in keys]
    assert list(map(EntryKey.from_id, ids)) == keys
    assert keys_of(table.filter(keys[1].test())) == [keys[1]]


def test_no_other_module_spells_the_key_out():
    spelled = re.compile(r'"lemma", "shape"|(\[|\w\(|= \()"lemma", "frame"[\])]')
    assert [path.name for path in SOURCES if spelled.search(path.read_text("utf-8"))] == []


def test_a_join_on_the_key_matches_null_fields():
    says_so = {}
    for path in SOURCES:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "join":
                options = {keyword.arg: keyword.value for keyword in call.keywords}
                on = options.get("on", call.args[1] if call.args[1:] else None)
                if on and KEYS & {getattr(node, "id", "") for node in ast.walk(on)}:
                    says_so[f"{path.name}:{call.lineno}"] = "nulls_equal" in options
    assert says_so
    assert [place for place in says_so if not says_so[place]] == []
