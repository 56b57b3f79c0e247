"""What lexc needs of its machine: files, the cache, and cores to work on."""
