"""HTML reports, which open from disk with no server and no network."""
