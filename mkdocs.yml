site_name: lexc
site_description: A rule-based lexicon compiler
site_dir: build/manual
# The pages then open from disk too.
use_directory_urls: false

theme:
  name: readthedocs
  # It would be fetched from the network, and does not know rule files.
  highlightjs: false
extra_css: [site/manual.css]
# The hooks take the navigation from docs/index.md.
hooks: [docs/site/hooks.py]
exclude_docs: |
  site/hooks.py
  __pycache__/

markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
