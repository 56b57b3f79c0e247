"""The bundled rule packs, one folder each."""
