"""Where lexc keeps what it can always make again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("LEXC_CACHE") or user_cache_path("lexc")).expanduser().absolute()
